"""Opens TCP connections and asks UDP questions on chosen ports, and sees how far each gets."""

import selectors
import socket
import struct
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from fabricgen.lab.rig.job import Call, Outcome, ProbeEnd
from fabricgen.lab.rig.network import inside
from fabricgen.values.addresses import format_address

_QUIET = 0.7  # Seconds without a packet, after which the rest is taken to be lost.
_LABEL = struct.Struct("!I")
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)  # Nothing then lingers on the port.
_SAID = {"dropped": "is dropped", "unanswered": "gets no answer", "answered": "is answered"}


def wrong_calls(calls: Sequence[Call]) -> dict[Call, str]:
    """Those that do not end as they should, each with how it did end."""
    with ExitStack() as stack:
        found = _Round(stack).run(calls)
    return {call: got for call, got in zip(calls, found, strict=True) if got != call.outcome}


def described(wrong: dict[Call, str]) -> list[str]:
    return [f"{call} {_SAID.get(got, got)}" for call, got in wrong.items()]


class _Round:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._selector = stack.enter_context(selectors.DefaultSelector())
        self._servers: set[tuple[ProbeEnd, str, int]] = set()
        self._found: dict[int, Outcome] = {}

    def run(self, calls: Sequence[Call]) -> list[str]:
        failures = {}
        for number, call in enumerate(calls):
            try:
                self._serve(call)
                self._dial(number, call)
            except OSError as error:
                failures[number] = f"cannot be tried: {error.strerror}"
        while ready := self._selector.select(_QUIET):
            for key, _ in ready:
                with suppress(OSError):
                    key.data()
        return [failures.get(n) or self._found.get(n, "dropped") for n in range(len(calls))]

    def _open(self, end: ProbeEnd, protocol: str, port: int) -> socket.socket:
        family = socket.AF_INET6 if end.address >> 32 else socket.AF_INET
        kind = socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM
        with inside(end.nodes[0]):
            result = self._stack.enter_context(socket.socket(family, kind | socket.SOCK_NONBLOCK))
        result.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        result.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        result.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, end.interface.encode())
        result.bind((format_address(end.address), port))
        return result

    def _when(self, own: socket.socket, event: int, act: Callable[[socket.socket], None]) -> None:
        self._selector.register(own, event, partial(act, own))

    def _serve(self, call: Call) -> None:
        if (key := (call.target, call.protocol, call.port)) not in self._servers:
            server = self._open(*key)
            self._servers.add(key)
            if call.protocol == "tcp":
                server.listen()
            act = self._accept if call.protocol == "tcp" else self._answer
            self._when(server, selectors.EVENT_READ, act)

    def _accept(self, server: socket.socket) -> None:
        """The handshake's last segment has arrived too, so packets pass both ways."""
        self._stack.enter_context(server.accept()[0]).send(b"!")

    def _answer(self, server: socket.socket) -> None:
        label, client = server.recvfrom(_LABEL.size)
        if len(label) == _LABEL.size:
            self._found.setdefault(_LABEL.unpack(label)[0], "unanswered")
            server.sendto(label, client)

    def _dial(self, number: int, call: Call) -> None:
        client = self._open(call.source, call.protocol, call.client_port)
        with suppress(BlockingIOError):
            client.connect((format_address(call.target.address), call.port))
        if call.protocol == "udp":
            client.send(_LABEL.pack(number))
        self._when(client, selectors.EVENT_READ, partial(self._hear, number))

    def _hear(self, number: int, client: socket.socket) -> None:
        self._selector.unregister(client)
        if client.recv(_LABEL.size):
            self._found[number] = "answered"
