"""MCP's framing, eras, cancellation and HTTP guards, against servers that the tests start."""
import http.client
import json
import re
import socket

from harness import CLEAN, ENDLESS, PATIENCE, ProjectTest
from mcp_client import STATELESS, McpTest, message

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


def endless_call(**meta):
    params = {"name": "analyze_cuda", "arguments": {"source": ENDLESS}, "_meta": {"progressToken": 0, **meta}}
    return message("tools/call", params, id="slow")


# With one worker, this is answered only once the endless call has stopped.
QUICK_CALL = message("tools/call", {"name": "list_kernels", "arguments": {"source": CLEAN}}, id="quick")
CANCEL = message("notifications/cancelled", {"requestId": "slow"})


class Stdio(McpTest):
    def test_piped_requests_are_all_answered_and_nothing_else_is_written(self):
        lines = [message("initialize", HELLO, id=0), message("notifications/initialized"),
                 message("tools/list", id="list"), message("ping", id=2), QUICK_CALL]
        text = "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))
        out, err = self.client.process.communicate(text.encode(), timeout=PATIENCE)
        replies = [json.loads(line) for line in out.splitlines()]
        self.assertEqual(([reply["id"] for reply in replies], err), ([0, "list", 2, "quick"], b""))
        self.assertEqual((replies[0]["result"]["protocolVersion"], self.client.process.returncode), ("2025-06-18", 0))

    def test_schemas_have_the_shape_that_every_client_takes(self):
        tools = self.client.request("tools/list")["result"]["tools"]
        self.assertEqual([tool["name"] for tool in tools], ["analyze_cuda", "list_kernels", "explain_kernel",
                         "occupancy", "import_profile", "hotspots", "compare", "sweep"])
        for tool in tools:
            self.assertEqual(tool["annotations"]["readOnlyHint"], tool["name"] != "import_profile")
            for schema in [tool["inputSchema"], tool["outputSchema"]]:
                self.assertEqual(schema["type"], "object")
                self.assertFalse({"oneOf", "anyOf", "allOf"} & set(schema))
                self.assertTrue(all("items" in p for p in schema["properties"].values() if p["type"] == "array"))

    def test_versions(self):
        offered = self.client.request("initialize", {**HELLO, "protocolVersion": "1999-01-01"})
        self.assertEqual(offered["result"]["protocolVersion"], "2025-11-25")
        found = self.client.request("server/discover", {"_meta": STATELESS})["result"]
        self.assertEqual((found["resultType"], found["supportedVersions"][0]), ("complete", "2026-07-28"))
        error = self.client.request("tools/list", {"_meta": {**STATELESS, VERSION_KEY: "2099-01-01"}})["error"]
        self.assertEqual((error["code"], error["data"]["requested"]), (-32022, "2099-01-01"))

    def test_only_the_revision_with_batches_takes_them(self):
        batch = [message("ping", id=1), message("notifications/initialized"), QUICK_CALL, 7]
        self.client.request("initialize", {**HELLO, "protocolVersion": "2025-03-26"})
        self.client.send(batch)
        self.assertCountEqual([reply["id"] for reply in self.client.receive()], [1, "quick", None])
        self.client.request("initialize", HELLO)
        self.client.send(batch)
        self.assertEqual(self.client.receive()["error"]["code"], -32600)

    def test_only_old_revisions_get_a_null_id(self):
        self.client.send(b"{")
        self.assertNotIn("id", self.client.receive())
        self.client.request("initialize", HELLO)
        self.client.send(b"{")
        self.assertIsNone(self.client.receive()["id"])

    def test_bad_messages_get_errors_and_cost_nothing(self):
        for content, code in [
            (b"{", -32700),
            (b"[" * 100000, -32700),
            (b'"' + b"x" * (65 << 20) + b'"', -32700),
            (b"[]", -32600),
            (message("ping", id=None), -32600),
            (message("prompts/list", id=1), -32601),
            (message("ping", {"_meta": STATELESS}, id=1), -32601),
            (message("tools/list", {"_meta": {VERSION_KEY: "2026-07-28"}}, id=1), -32602),
            (message("tools/list", {"cursor": "x"}, id=1), -32602),
            (message("tools/call", {"name": "nothing"}, id=1), -32602),
            (message("tools/call", {"name": "sweep", "arguments": []}, id=1), -32602),
        ]:
            self.client.send(content)
            self.assertEqual(self.client.receive()["error"]["code"], code, str(content)[:80])
        self.assertEqual(self.client.request("ping")["result"], {})

    def test_a_cancelled_call_frees_its_worker_and_gets_no_reply(self):
        client = self.connect("--jobs", 1)
        client.send(endless_call())
        steps = [client.receive()["params"]["progress"] for _ in range(2)]
        self.assertLess(*steps)
        client.send(CANCEL)
        out, _ = client.process.communicate(json.dumps(QUICK_CALL).encode(), timeout=PATIENCE)
        replies = [reply for reply in map(json.loads, out.splitlines()) if "id" in reply]
        self.assertEqual([(r["id"], r["result"]["structuredContent"]["total"]) for r in replies], [("quick", 1)])

    def test_it_stops_when_its_client_has_gone(self):
        self.write(".warpsight.toml", "[limits]\nseconds = 9999\n")
        self.client.send(endless_call())
        self.client.receive()
        self.client.process.stdin.close()
        self.client.process.stdout.close()
        self.assertEqual(self.client.process.wait(PATIENCE), 0)

    def test_a_missing_root(self):
        self.assertIn("cannot use nowhere as the root", self.finish(self.start("mcp", "--root", "nowhere"), 2)[1])


class Http(ProjectTest):
    def serve(self, *flags):
        self.write(".warpsight.toml", "[limits]\nseconds = 9999\n")
        banner = self.start("mcp", "--http", 0, "--jobs", 1, "--no-toolkit", *flags).stderr.readline().decode()
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)/mcp", banner)[1])
        return banner

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def post(self, content, headers=None, connection=None, method="POST", path="/mcp"):
        connection = connection or self.connect()
        connection.request(method, path, json.dumps(content), {"Content-Type": "application/json", **(headers or {})})
        response = connection.getresponse()
        self.addCleanup(response.close)
        return response

    def test_the_token(self):
        token = self.serve().split()[-1]
        self.assertNotEqual(self.serve().split()[-1], token)
        self.environment["WARPSIGHT_MCP_TOKEN"] = token
        self.assertNotIn(token, self.serve())
        for authorization, status in [(None, 401), ("Bearer ", 401), (f"Bearer {token[:-1]}x", 401),
                                      (f"Digest {token}", 401), (f"Bearer {token}", 200)]:
            headers = {"Authorization": authorization} if authorization else {}
            self.assertEqual(self.post(message("ping", id=1), headers).status, status, authorization)

    def test_batches_and_null_ids_follow_the_revision(self):
        self.serve("--no-token")
        batch = [message("ping", id=1), message("ping", id=2)]
        self.assertEqual([reply["id"] for reply in json.load(self.post(batch))], [1, 2])
        self.assertEqual(self.post([message("notifications/initialized")]).status, 202)
        self.assertEqual(list(json.load(self.post(batch, {"MCP-Protocol-Version": "2026-07-28"}))), ["jsonrpc", "error"])

    def test_guards(self):
        self.serve("--no-token")
        for headers, more, status in [
            ({"Origin": f"http://localhost:{self.port}", "Host": "[::1]:9"}, {}, 200),
            ({"Origin": "https://pages.example"}, {}, 403),
            ({"Origin": "http://localhost.pages.example"}, {}, 403),
            ({"Origin": "null"}, {}, 403),
            ({"Host": f"pages.example:{self.port}"}, {}, 403),
            ({"Host": "127.0.0.1.pages.example"}, {}, 403),
            ({"Content-Type": "text/plain"}, {}, 415),
            ({"Content-Length": str(65 << 20)}, {}, 413),
            ({"MCP-Protocol-Version": "1999-01-01"}, {}, 400),
            ({}, {"method": "GET"}, 405),
            ({}, {"path": "/other"}, 404),
        ]:
            self.assertEqual(self.post(message("ping", id=1), headers, **more).status, status, (headers, more))

    def test_it_listens_on_loopback_alone(self):
        self.serve()
        with open("/proc/net/tcp") as table:
            addresses = [row.split()[1] for row in table if row.split()[3] == "0A"]
        self.assertEqual([a for a in addresses if a.endswith(f":{self.port:04X}")], [f"0100007F:{self.port:04X}"])
        self.assertIn("cannot listen on port", self.finish(self.start("mcp", "--http", self.port), 2)[1])

    def test_one_connection_serves_many_while_another_stalls(self):
        self.serve("--no-token")
        stalled = socket.create_connection(("127.0.0.1", self.port))
        self.addCleanup(stalled.close)
        stalled.sendall(b"POST /mcp HT")
        connection = self.connect()
        accepted = self.post(message("notifications/initialized"), connection=connection)
        self.assertEqual((accepted.status, accepted.read()), (202, b""))
        for _ in range(3):
            self.assertEqual(json.load(self.post(QUICK_CALL, connection=connection))["id"], "quick")
        stalled.sendall(b"nonsense\r\n\r\n")
        self.assertIn(b" 400 ", stalled.recv(100))

    def test_a_name_may_come_in_base64(self):
        self.serve("--no-token")
        call = message("tools/call", {"name": "occupancy", "arguments": {"blockSize": 64}, "_meta": STATELESS}, id=1)
        for name, status in [("=?base64?b2NjdXBhbmN5?=", 200), ("=?base64?c3dlZXA=?=", 400), ("=?base64?=", 400)]:
            headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": name}
            self.assertEqual(self.post(call, headers).status, status, name)

    def test_hanging_up_cancels_a_stateless_call(self):
        self.serve("--no-token")
        headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "analyze_cuda"}
        stream = self.post(endless_call(**STATELESS), headers)
        self.assertEqual(stream.getheader("Content-Type"), "text/event-stream")
        stream.close()
        self.assertEqual(json.load(self.post(QUICK_CALL))["result"]["structuredContent"]["total"], 1)

    def test_a_legacy_call_is_cancelled_only_by_its_own_client(self):
        self.serve("--no-token")
        own, other = [{"Mcp-Session-Id": self.post(message("initialize", HELLO, id=0)).getheader("Mcp-Session-Id")}
                      for _ in range(2)]
        stream = self.post(endless_call(), own)
        self.post(CANCEL, other)
        for _ in range(12):  # four events, and so well after that cancellation
            self.assertNotEqual(stream.readline(), b"")
        self.post(CANCEL, own)
        self.assertNotIn(b'"result"', stream.read())
