"""One run of lint, with its baseline and its fixes."""

import gc
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import click

from fabricgen.cli.failures import Unusable
from fabricgen.cli.formats import Results
from fabricgen.cli.formats.text import skipped_lines
from fabricgen.findings import Finding
from fabricgen.findings.phrases import counted, listed, printable
from fabricgen.inputs.edits import EditedFiles
from fabricgen.inputs.files import FileSource
from fabricgen.linting.autofix import Autofix, autofix
from fabricgen.linting.baseline import STALE, Baseline, BaselineError, Sifted
from fabricgen.rendering.disk import replace_file, rewrite_file
from fabricgen.stages.compiling import Compiled

# Each trial of a fix lints everything again, so a run without --fix makes only a few.
_MOST_TRIALS_TO_COUNT = 8


def read_baseline(path: Path, may_be_new: bool) -> Baseline:
    if not path.exists():
        if may_be_new:
            return Baseline(path, [])
        raise Unusable(f"{path} does not exist: write it with --write-baseline")
    try:
        return Baseline.read(path, FileSource())
    except BaselineError as error:
        raise Unusable(str(error)) from None


class LintRun:
    def __init__(
        self,
        examine: Callable[[FileSource], list[Compiled]],
        ignore: Collection[str],
        baseline: Baseline | None,
    ) -> None:
        self._examine = examine
        self._ignore = ignore
        self._baseline = baseline
        self._draft = EditedFiles(FileSource())
        self._remarks: list[str] = []
        self._compiled = examine(self._draft)

    def refuse_if_empty(self, paths: Sequence[Path]) -> None:
        """An empty report would read as a pass, so there is none, in any format."""
        results = Results.of(*self._compiled)
        if not results.findings and not any(results.checked.values()):
            problem = printable(f"{listed(paths)}: there is no intent or config to check")
            raise Unusable("\n".join([problem, *skipped_lines(results)]))

    def fix(self) -> None:
        fixed = self._autofix(self._sift().new).fixed
        for file in self._draft.changed:
            if Path(file).read_bytes() != self._draft.originals[file]:
                raise Unusable(f"{file} changed while it was being checked: nothing was written")
        for file, data in self._draft.changed.items():
            rewrite_file(Path(file), data)
        for finding in fixed:
            click.echo(printable(f"{finding.position}: fixed {finding.rule}"), err=True)
        self._remarks.append(f"Fixed {counted(len(fixed), 'finding')}.")
        for path in sorted(self._draft.declined):
            self._remarks.append(printable(f"{path} was left as it is: save it as UTF-8 first."))
        if fixed:
            self._draft = EditedFiles(self._draft)
            self._compiled = self._examine(self._draft)

    def update_baseline(self, baseline: Baseline, accept: bool) -> None:
        if self._is_partial():
            self._remarks.append("The baseline was not written: mend these errors first.")
            return
        if accept:
            baseline = baseline.accepting(self._findings(), self._has_judged)
        else:
            baseline = baseline._replace(entries=self._sift().kept)
        write = rewrite_file if baseline.path.exists() else replace_file
        write(baseline.path, baseline.text().encode())
        click.echo(printable(f"Wrote {baseline.path}."), err=True)
        self._baseline = baseline

    def results(self, strict: bool, try_fixes: bool) -> Results:
        results, sifted = Results.of(*self._compiled, is_strict=strict), self._sift()
        results.remarks += self._remarks
        result = self._autofix(sifted.new if try_fixes else [], _MOST_TRIALS_TO_COUNT)
        sound = set(result.fixed)
        results.findings = [f if f in sound else replace(f, fix=None) for f in sifted.new]
        if sound:
            number = "at least " * (not result.is_complete) + counted(len(sound), "finding")
            results.remarks.append(f"--fix would mend {number}.")
        elif not result.is_complete:
            results.remarks.append("--fix may mend some.")
        if self._baseline:
            results.held_back = sifted.held_back
            results.findings += [] if self._is_ignored(STALE) else sifted.stale
        return results

    def _findings(self) -> list[Finding]:
        return _findings_of(self._compiled)

    def _sift(self) -> Sifted:
        if not self._baseline:
            return Sifted(self._findings())
        return self._baseline.sift(self._findings(), self._has_judged)

    def _autofix(self, wanted: list[Finding], most_trials: int | None = None) -> Autofix:
        def lint_again() -> list[Finding]:
            gc.collect(0)  # Frees the last trial, since `main` turns the collector off.
            return _findings_of(self._examine(self._draft))

        return autofix(wanted, self._findings(), self._draft, lint_again, most_trials)

    def _is_partial(self) -> bool:
        return not all(compiled.is_whole for compiled in self._compiled)

    def _is_ignored(self, rule: str) -> bool:
        return any(fnmatchcase(rule, pattern) for pattern in self._ignore)

    def _has_judged(self, rule: str, file: Path) -> bool:
        """A run over a part of the files, or of the rules, says nothing of the rest."""
        was_read = self._draft.identity(file) in self._draft.originals
        is_covered = was_read or not os.path.lexists(file)
        return is_covered and not self._is_ignored(rule) and not self._is_partial()


def _findings_of(results: list[Compiled]) -> list[Finding]:
    """Each once, though sites that share a policy all report its mistakes."""
    return list({(f, f.parts): f for compiled in results for f in compiled.findings}.values())
