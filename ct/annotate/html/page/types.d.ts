// The data that html.c embeds in the page. Tables are stored by column. A cost has one column per event; in a
// diff, the old profile's events follow the new one's.

type Costs = number[][];

interface Report {
    title: string;
    /** The title of the old profile, in a diff. */
    baseline?: string;
    events: { name: string; description: string; isBytes: boolean }[];
    /** All that was folded, left out or warned about. */
    notes: string[];
    functions: FunctionEntry[];
    files: SourceFile[];
    /** All threads together, then each thread if there are several. */
    scopes: Scope[];
    /** By function, for all its calls in all threads. */
    lines: LineTable;
    timeline: Timeline | null;
    heap: Heap | null;
}

/** The heap of the process that had the highest peak, in bytes. */
interface Heap {
    /** Its pid, or 0 if it is the only one. */
    process: number;
    peak: number;
    peakClock: number;
    /** From each clock up to the next, the heap's highest size and its last. */
    clock: number[];
    highest: number[];
    last: number[];
}

interface FunctionEntry {
    name: string;
    short: string;
    kind: "program" | "library" | "label" | "root";
    inlined: boolean;
    object: string;
    file: number;
    line: number;
}

interface SourceFile {
    path: string;
    /** The path's last component. */
    name: string;
    /** Runs of lines, each with the number of its first. */
    runs: [number, string[]][];
    /** Why the text is missing or cannot be trusted, as words to follow the file's name. */
    warning: string;
}

interface Scope {
    name: string;
    thread: number;
    totals: number[];
    functions: { id: number[]; calls: number[]; self: Costs; total: Costs };
    pairs: { caller: number[]; callee: number[]; calls: number[]; total: Costs };
    /** In preorder, from a root of depth 0. `rest` is the cost of the callees that are not in the table. */
    tree: { depth: number[]; id: number[]; calls: number[]; self: Costs; rest: Costs } | null;
    /** With a tree: the self cost of the paths that it lacks, by function, where that is known. */
    missing: { id: number[]; self: Costs };
    /** By row of `tree`. */
    lines: LineTable;
}

/** Sorted by owner, and with only the owner's part of each line. File and line 0 hold what has no known line. */
interface LineTable {
    owner: number[];
    file: number[];
    line: number[];
    self: Costs;
    total: Costs;
}

interface Timeline {
    begin: number;
    end: number;
    threshold: number;
    tracks: Track[];
}

interface Track {
    name: string;
    /** The threads that ran on it. */
    threads: number[];
    spans: Stretches;
    /** By index in `spans`, for a call that --trace-calls followed: `(n=3) = 5`, which goes after its name. */
    values: Record<number, string>;
    turns: Stretches;
    syscalls: { begin: number; length: number; name: string }[];
    marks: { begin: number; name: string; payload: string }[];
}

/** In order. `id` is a span's function or a turn's thread. As embedded, `begin` counts from the one before. */
interface Stretches {
    begin: number[];
    length: number[];
    id: number[];
    depth: number[];
}

interface Area {
    x: number;
    y: number;
    width: number;
    height: number;
}

/** What a viewport shows. Positions along the chart are fractions of its whole width. */
interface Chart {
    /** Returns the height of the content. */
    draw(context: CanvasRenderingContext2D): number;
    key(name: string): boolean;
    /** The narrowest range worth zooming to. */
    finest(): number;
}

/** Something drawn that answers to the pointer. */
interface Target extends Area {
    describe(): Node[];
    select(): void;
    zoom(): void;
}
