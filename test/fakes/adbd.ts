import { connect, createServer } from "node:net";
import { getUnusedUrl, waitUntil } from "../support/site.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const MAX_PAYLOAD_BYTES = 256 * 1024;

function encodePacket(command, arg0, arg1, data = Buffer.alloc(0)) {
  const header = Buffer.alloc(24, `${command}\0`.padEnd(24, "\0"));
  const checksum = data.reduce((total, byte) => total + byte, 0);
  for (const [index, value] of [arg0, arg1, data.length, checksum, ~header.readUInt32LE(0) >>> 0].entries())
    header.writeUInt32LE(value, 4 + 4 * index);
  return Buffer.concat([header, data]);
}

/** The device side of the ADB protocol. `shell` runs a command, and `ports` maps device ports to loopback ports. */
export async function startFakeAdbd({ shell, ports = {}, authorized = true }) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.setNoDelay().on("error", () => {}));
    const streams = new Map();
    const sendPacket = (...parts) => socket.writable && socket.write(encodePacket(...parts));

    function openStream(id, service) {
      const port = /^tcp:(\d+)/.exec(service)?.[1];
      if (port && !ports[port]) return sendPacket("CLSE", 0, id);
      const stream = { queue: [], isAwaitingAck: false };
      stream.flush = () => {
        if (stream.isAwaitingAck || stream.queue.length === 0) return;
        const chunk = stream.queue.shift();
        stream.isAwaitingAck = true;
        sendPacket(chunk ? "WRTE" : "CLSE", id, id, chunk);
      };
      // An undefined entry ends the stream.
      const enqueue = (data) => {
        for (let offset = 0; offset < data?.length; offset += MAX_PAYLOAD_BYTES)
          stream.queue.push(data.subarray(offset, offset + MAX_PAYLOAD_BYTES));
        if (!data) stream.queue.push(undefined);
        stream.flush();
      };
      streams.set(id, stream);
      sendPacket("OKAY", id, id);
      if (port)
        stream.peer = connect(ports[port], "127.0.0.1")
          .on("data", enqueue)
          .on("close", () => enqueue())
          .on("error", () => {});
      else shell(service.replace(/^\w+:/, "")).then((output) => [enqueue(output), enqueue()]);
    }

    let pending = Buffer.alloc(0);
    socket.on("data", (chunk) => {
      pending = Buffer.concat([pending, chunk]);
      while (pending.length >= 24 && pending.length >= 24 + pending.readUInt32LE(12)) {
        const [command, id, end] = [
          pending.toString("ascii", 0, 4),
          pending.readUInt32LE(4),
          24 + pending.readUInt32LE(12),
        ];
        const data = pending.subarray(24, end);
        pending = pending.subarray(end);
        const stream = streams.get(id);
        if (command === "CNXN" && authorized)
          sendPacket("CNXN", 0x01000001, MAX_PAYLOAD_BYTES, Buffer.from("device::ro.product.model=StandIn;features="));
        else if (command === "CNXN" || (command === "AUTH" && id === 2)) sendPacket("AUTH", 1, 0, Buffer.alloc(20));
        else if (command === "OPEN") openStream(id, data.toString().replace(/\0$/, ""));
        else if (command === "OKAY" && stream) Object.assign(stream, { isAwaitingAck: false }).flush();
        else if (command === "WRTE" && stream?.peer?.write(data) !== undefined) sendPacket("OKAY", id, id);
        else if (command === "CLSE") stream?.peer?.destroy();
      }
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    serial: `127.0.0.1:${server.address().port}`,
    unplug() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Debian's real adb server on a private port, with USB, emulator and mDNS discovery disabled. */
export async function startAdbServer() {
  const home = createTempDirectory();
  const { port } = new URL(getUnusedUrl());
  const env = { PATH: process.env.PATH, HOME: home.path, TMPDIR: home.path, ADB_EMU: "0", ADB_MDNS: "0", ADB_USB: "0" };
  const server = Bun.spawn(["adb", "-P", port, "server", "nodaemon"], { env, stdout: "ignore", stderr: "ignore" });
  const isListening = () =>
    new Promise((resolve) =>
      connect(port, "127.0.0.1")
        .on("connect", function () {
          resolve(this.destroy());
        })
        .on("error", () => resolve(false)),
    );
  await waitUntil(isListening);
  const runAdb = (...args) => Bun.spawn(["adb", "-P", port, ...args], { env, stderr: "ignore" }).stdout.text();
  return {
    env: { ANDROID_ADB_SERVER_PORT: port },
    adb: runAdb,
    async plug({ serial }, state = "device") {
      void runAdb("connect", serial);
      await waitUntil(async () => (await runAdb("devices")).includes(`${serial}\t${state}`));
    },
    async [Symbol.asyncDispose]() {
      server.kill("SIGKILL");
      await server.exited;
      home[Symbol.dispose]();
    },
  };
}
