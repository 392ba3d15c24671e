"""UFM's calls for partitions, after its REST guide and the notes in NVIDIA's own clients."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class Ufm:
    def __init__(self, post_updates=False):
        self.partitions = {}
        self.history = []  # The members of each partition, after each call that may change them.
        self._post_updates = post_updates  # The guide does not say what adding a member again does.

    def members(self):
        return {pkey: dict(each["members"]) for pkey, each in self.partitions.items()}

    def answer(self, method, path, body):
        words = path.partition("?")[0].removeprefix("/ufmRest/resources/pkeys/").split("/")
        pkey = int(body["pkey"] if body else words[0], 16)
        found = self.partitions.get(pkey)
        if not found and (method, words[0]) not in (("POST", "add"), ("PUT", "")):
            return 404, {}
        if method == "GET":
            ports = found["members"].items()
            guids = [{"guid": g, "membership": kind, "index0": first} for g, (kind, first) in ports]
            asked = {"guids": guids} if "guids_data" in path else {"qos_conf": found.get("qos", {})}
            return 200, {"ip_over_ib": found["ipoib"], **asked}
        if found and words == ["add"]:
            return 409, {}
        self._change(method, words, pkey, body)
        self.history.append(self.members())
        return 200, {}

    def _change(self, method, words, pkey, body):
        if method == "DELETE":
            members = self.partitions[pkey]["members"]
            for guid in words[2].split(",") if words[1:] else list(members):
                members.pop(guid, None)
            if not members:
                del self.partitions[pkey]
        elif words == ["qos_conf"]:
            self.partitions[pkey]["qos"] = body
        else:
            guids = body.get("guids", [])
            # Only a PUT reads `memberships`.
            kinds = method == "PUT" and body.get("memberships")
            kinds = kinds or [body.get("membership", "full")] * len(guids)
            new = {g: (kind, body["index0"]) for g, kind in zip(guids, kinds, strict=True)}
            if method == "PUT" or words == ["add"]:
                self.partitions.setdefault(pkey, {}).update(members=new, ipoib=body["ip_over_ib"])
            else:
                old = self.partitions[pkey]["members"]
                self.partitions[pkey]["members"] = old | new if self._post_updates else new | old

    @contextmanager
    def served(self):
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                data = self.rfile.read(int(self.headers["Content-Length"] or 0))
                status, reply = answer(self.command, self.path, json.loads(data or "null"))
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            do_POST = do_PUT = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()
