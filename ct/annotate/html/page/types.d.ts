// The data that html.c and suite.c embed in the page, and then the script's own types.
// Tables are stored by column. A cost has one column per event; in a
// diff, the old profile's events follow the new one's.

type Costs = number[][];

/** What is shown of a profile. It differs with whose code is shown. */
interface Figures {
    /** All threads together, then each thread if there are several. */
    scopes: Scope[];
    /** By function, for all its calls in all threads. */
    lines: LineTable;
    timeline: Timeline | null;
}

interface Report extends Figures {
    title: string;
    isDiff: boolean;
    /** Whether it is a profile of a Python or JavaScript program. */
    isScript: boolean;
    events: { name: string; description: string; isBytes: boolean }[];
    /** All that was folded, left out or warned about. */
    notes: string[];
    functions: FunctionEntry[];
    files: SourceFile[];
    /** The figures of only the user's code, as --mine gives them. */
    mine: Figures | null;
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
    /** If its name is only an offset: a text that differs for each build of its object. */
    build?: string;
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
    /** By row of `tree`. */
    lines: LineTable;
    traced: Traced[];
}

/** A function that --trace-calls followed. Its figures are instructions for each call. */
interface Traced extends Record<"id" | "count" | "minimum" | "median" | "mean" | "p99" | "maximum", number> {
    slowest: SlowCall[];
}

interface SlowCall {
    cost: number;
    begin: number;
    thread: number;
    process: number;
    /** `(n=3) = 5`, which goes after the function's name. */
    values: string;
    /** The functions that lead to it; none if its path was folded. */
    path: number[];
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
    /** By process, and then in order. */
    parts: Part[];
    tracks: Track[];
}

interface Part {
    process: number;
    number: number;
    begin: number;
    end: number;
}

interface Track {
    name: string;
    process: number;
    /** The threads that ran on it. */
    threads: number[];
    spans: Intervals;
    /** By row of `spans`, for the few that have any. */
    remarks: Record<number, SpanRemarks>;
    turns: Intervals;
    syscalls: { begin: number; length: number; name: string }[];
    marks: Mark[];
}

interface SpanRemarks {
    /** As in SlowCall, if the call was traced. */
    values?: string;
    beganEarlier?: boolean;
    stillOpen?: boolean;
}

interface Mark {
    begin: number;
    name: string;
    payload: string;
}

/** In order. `id` is a span's function or a turn's thread. As embedded, `begin` counts from the one before. */
interface Intervals {
    begin: number[];
    length: number[];
    id: number[];
    depth: number[];
}

interface Suite {
    title: string;
    summary: string;
    /** The function of --per, or "". */
    per: string;
    isDiff: boolean;
    /** In a diff, the worst first. */
    benchmarks: Benchmark[];
    /** How many have no block for lack of room. */
    leftOut: number;
    notes: string[];
}

interface Benchmark {
    name: string;
    state: "broken" | "unreadable" | "measured" | "repaired" | "new" | "gone" | "unmatched";
    failed: boolean;
    /** What its totals are divided by, or 0. */
    iterations: number;
    totals: Total[];
    /** The index of the total that it is judged by. */
    judged: number;
    /** What went wrong: headings, each with a text. */
    findings: [string, string][];
    /** The id of the element that holds its Report, if there is one. */
    block?: string;
}

interface Total {
    event: string;
    isBytes: boolean;
    /** It is the heap's peak or its leaks, which are not divided by a loop's iterations. */
    isLevel: boolean;
    before?: number;
    now?: number;
}

/** Rows of a track's spans that have one depth, and so do not overlap. */
interface Lane {
    ends: number[];
    rows: number[];
}

interface Band {
    track: Track;
    index: number;
    lanes: Lane[];
    /** How many lanes it shows while it is closed. */
    outline: number;
    markClocks: number[];
}

/** A row of a track's spans. */
interface Span extends SpanRemarks, Record<"row" | "id" | "begin" | "length" | "depth", number> {
    band: Band;
}

/** What the left panel can show. */
interface Listing {
    size: number;
    /** The rows that the search leaves, as they are shown. */
    order: number[];
    /** Their widths, for a CSS grid. */
    columns: string;
    heads(): HTMLElement[];
    cells(row: number): Node[];
    isSelected(row: number): boolean;
    /** For a click, and for a double-click. */
    choose(row: number): void;
    open(row: number): void;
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
