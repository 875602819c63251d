/** A proxy that checks credentials and then reports the target as up or down, without connecting to it. */
export function startFakeProxy(
  scheme,
  { user = "ann", password = "p@ss:word-1", siteIsUp = true, silent = false, port = 0 } = {},
) {
  const targets = [];
  function createHttpReply(text) {
    targets.push(text.split(" ")[1]);
    const isAuthorized = text.includes(`Basic ${btoa(`${user}:${password}`)}`);
    return `HTTP/1.1 ${isAuthorized ? (siteIsUp ? "200 OK" : "502 Bad Gateway") : "407 Proxy Authentication Required"}\r\nContent-Length: 0\r\n\r\n`;
  }
  function createSocksReply(bytes, stage) {
    if (stage === 0) return Buffer.of(5, bytes.subarray(2).includes(2) ? 2 : 0xff);
    if (stage === 1)
      return Buffer.of(
        1,
        bytes.equals(Buffer.from([1, user.length, ...Buffer.from(user), password.length, ...Buffer.from(password)]))
          ? 0
          : 1,
      );
    targets.push(bytes.readUInt16BE(bytes.length - 2));
    return Buffer.of(5, siteIsUp ? 0 : 5, 0, 1, 0, 0, 0, 0, 0, 0);
  }
  const server = Bun.listen({
    hostname: "127.0.0.1",
    port,
    socket: {
      data(socket, bytes) {
        socket.data = (socket.data ?? -1) + 1;
        if (silent) socket.end();
        else socket.write(scheme === "http" ? createHttpReply(String(bytes)) : createSocksReply(bytes, socket.data));
      },
    },
  });
  const address = `${scheme}://127.0.0.1:${server.port}`;
  return { address, raw: `${address}:${user}:${password}`, targets, [Symbol.dispose]: () => server.stop(true) };
}
