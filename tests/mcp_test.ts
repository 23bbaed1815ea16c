import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { exchange, request, startServer, toolCall } from "./support/mcp.ts";
import { parseLines, test, toLines } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const CLAUDE = ["--agent", "claude"];
const inVersion = (version: string) => ({ _meta: { "io.modelcontextprotocol/protocolVersion": version } });

test("a handshake agrees on the client's version, or else on the newest that has one", async (box) => {
  const asked = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28", "1999"];
  const responses = await exchange(box, CLAUDE, [
    ...asked.map((protocolVersion, id) => request(id, "initialize", { protocolVersion, capabilities: {} })),
    { jsonrpc: "2.0", method: "notifications/initialized" },
    request("p", "ping"),
  ]);
  assertEquals(responses.pop(), { jsonrpc: "2.0", id: "p", result: {} });
  assertEquals(responses.map(({ result }) => result.protocolVersion), [...asked.slice(0, 4), asked[3], asked[3]]);
  assertEquals([responses[0].id, responses[0].result.capabilities], [0, { tools: {} }]);
});

test("a client without a handshake discovers the server, and is told of an unknown version", async (box) => {
  const [found, listed, called, refused] = await exchange(box, CLAUDE, [
    request(1, "server/discover", inVersion("2026-07-28")),
    request(2, "tools/list", inVersion("2026-07-28")),
    toolCall("commands", {}, inVersion("2026-07-28")._meta),
    request(4, "tools/list", inVersion("2031-01-01")),
  ]);
  assertEquals([found, listed, called].map(({ result }) => [result.resultType, result.ttlMs]), [
    ["complete", 0],
    ["complete", 0],
    ["complete", undefined],
  ]);
  assertEquals([refused.error.code, refused.error.data.supported], [-32022, found.result.supportedVersions]);
});

test("the three tools only read, and their whole definitions are short", async (box) => {
  const [{ result: { tools } }] = await exchange(box, CLAUDE, [request(1, "tools/list")]);
  assertEquals(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]), [
    ["search", true],
    ["read", true],
    ["commands", true],
  ]);
  assert(JSON.stringify(tools).length < 2000, String(JSON.stringify(tools).length));
});

test("bad input gets its error, and the server goes on", async (box) => {
  const stdin = `\ufeff{oops\r\n\n${"x".repeat(17 * 2 ** 20)}\n` + toLines([
    7,
    [],
    request(null, "ping"),
    { id: 1, method: "ping" },
    request(2, "resources/list"),
    request(3, "ping", [1]),
    toolCall("erase", {}),
    toolCall("search", "words"),
    { jsonrpc: "2.0", id: 9, result: {} },
    { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } },
    [{ jsonrpc: "2.0", method: "tools/list" }],
  ]) + JSON.stringify([request(4, "ping"), request(5, "ping")]);
  const responses = parseLines(await box.ok(["xmarks", "mcp", ...CLAUDE], { stdin }));
  assertEquals(responses.pop().map(({ id }) => id), [4, 5]);
  assertEquals(responses.map(({ id, error }) => `${id} ${error.code}`), [
    ...["null -32700", "null -32600", "null -32600", "null -32600", "null -32600"],
    ...["1 -32600", "2 -32601", "3 -32602", "1 -32602", "1 -32602"],
  ]);
});

test("a wrong argument is an answer that says what to change", async (box) => {
  const { hash } = claudeSession(box).prompt("hello");
  const cases: [string, object, string][] = [
    ["search", {}, "search needs query"],
    ["search", { query: ["a"] }, "query must be a text"],
    ["search", { query: "a", limit: -1 }, "whole number"],
    ["search", { query: "a", since: "soon" }, "not a date"],
    ["search", { query: "a", agent: "hal" }, "not a known agent"],
    ["read", { session: "ffffffff" }, "no session has"],
    ["read", { session: hash, at: 9 }, "only 1 step"],
  ];
  const responses = await exchange(box, CLAUDE, [
    ...cases.map(([name, input]) => toolCall(name, input)),
    toolCall("read", { session: hash, at: "1", from: 0, query: "", diffs: null, unknown: true }),
  ]);
  assertStringIncludes(responses.pop().result.content[0].text, "| hello");
  responses.forEach(({ result }, at) => {
    assert(result.isError);
    assertStringIncludes(result.content[0].text, cases[at][2]);
  });
  assertEquals((await box.run(["xmarks", "mcp"])).code, 2);
});

test("a running server is current, holds no file, and outlives its directory", async (box) => {
  const { pid, call } = startServer(box, box.mkdir("worktree"));
  assertStringIncludes(await call("search", { query: "heron" }), "No session matches");
  box.remove("worktree");
  const session = claudeSession(box).prompt("feed the heron");
  assertStringIncludes(await call("search", { query: "heron" }), session.hash);
  if (Deno.build.os === "linux") assert(!(await box.ok(["ls", "-l", `/proc/${pid}/fd`])).includes(box.home));
  await box.ok(["xd", "--yes", session.hash]);
  assertStringIncludes(await call("search", { query: "heron" }), "No session matches");
});
