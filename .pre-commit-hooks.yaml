# A fabric is checked whole: one changed config says nothing of its peers, and an included file
# is no intent. So these hooks take their paths from `args`, and also run when a file is deleted.
- id: fabricgen-lint
  name: fabricgen lint
  description: Lint the intents and configs under the paths in `args`.
  entry: fabricgen lint
  args: [.]
  language: python
  pass_filenames: false
  always_run: true

- id: fabricgen-render-check
  name: fabricgen render --check
  description: Fail if the output or the lock of the intent in `args` is stale.
  entry: fabricgen render --check
  language: python
  pass_filenames: false
  always_run: true
