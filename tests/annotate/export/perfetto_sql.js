// Usage: node perfetto_sql.js UI-FOLDER TRACE QUERY
// Runs a query in Perfetto's trace processor, and prints the rows as JSON. The processor is the WebAssembly build in a
// copy of Perfetto's UI. It expects to be a web worker, and speaks the messages of trace_processor.proto.
const fs = require("node:fs");
const vm = require("node:vm");

const [folder, trace, query] = process.argv.slice(2);
const APPEND = { method: 1, request: 101, result: 201 };
const FINALIZE = { method: 2 };
const QUERY = { method: 3, request: 103, result: 203 };
const [CELL_NUMBER, CELL_TEXT] = [2, 4];

function varint(value) {
    return Buffer.from(value > 127 ? [128 | (value % 128), ...varint(Math.floor(value / 128))] : [value]);
}

const numberField = (field, value) => Buffer.concat([varint(field * 8), varint(value)]);
const bytesField = (field, bytes) => Buffer.concat([varint(field * 8 + 2), varint(bytes.length), bytes]);

function readVarint(cursor) {
    let value = 0;
    for (let scale = 1, byte = 128; byte & 128; scale *= 128)
        value += scale * ((byte = cursor.bytes[cursor.at++]) & 127);
    return value;
}

/** The values of one field of a message that holds only numbers and bytes. */
function values(bytes, field) {
    const found = [];
    for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length;) {
        const [tag, number] = [readVarint(cursor), readVarint(cursor)];
        const value = tag & 7 ? bytes.subarray(cursor.at, (cursor.at += number)) : number;
        if (tag >> 3 === field) found.push(value);
    }
    return found;
}

async function startEngine() {
    const worker = { TypeError, RangeError, console, performance, TextDecoder, setTimeout, clearTimeout, Uint8Array };
    Object.assign(worker, { WebAssembly, crypto, importScripts() {}, location: { href: "" }, self: worker });
    worker.XMLHttpRequest = class {
        response = new Uint8Array(fs.readFileSync(`${folder}/trace_processor.wasm`)).buffer;
        open() {}
        send() {}
    };
    const source = fs.readFileSync(`${folder}/engine_bundle.js`, "utf8");
    vm.runInNewContext(source.replace("const wasmBridge = new", "const wasmBridge = self.bridge = new"), worker);
    await worker.bridge.whenInitialized;

    const replies = [];
    const port = { postMessage: (data) => replies.push(Buffer.from(data)) };
    worker.bridge.initialize(port);
    let sequence = 0;
    return ({ method, request, result }, body) => {
        const fields = [
            numberField(1, sequence++),
            numberField(2, method),
            ...(body ? [bytesField(request, body)] : []),
        ];
        port.onmessage({ data: new Uint8Array(bytesField(1, Buffer.concat(fields))) });
        const results = values(Buffer.concat(replies.splice(0)), 1).flatMap((reply) => values(reply, result));
        for (const error of results.flatMap((message) => values(message, 2))) throw new Error(String(error));
        return results;
    };
}

function cellsOf(batch) {
    const numbers = { bytes: values(batch, 2)[0], at: 0 };
    const texts = String(values(batch, 5)[0] ?? "").split("\0");
    return [...(values(batch, 1)[0] ?? [])].map((type) =>
        type === CELL_NUMBER ? readVarint(numbers) : type === CELL_TEXT ? texts.shift() : null,
    );
}

startEngine().then((send) => {
    send(APPEND, fs.readFileSync(trace));
    send(FINALIZE);
    const results = send(QUERY, bytesField(1, Buffer.from(query)));
    const columns = values(results[0], 1).length;
    const cells = results.flatMap((result) => values(result, 3)).flatMap(cellsOf);
    const rows = [];
    while (cells.length) rows.push(cells.splice(0, columns));
    console.log(JSON.stringify(rows));
});
