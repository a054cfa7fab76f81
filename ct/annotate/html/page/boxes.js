// The boxes of the two flame graphs. A box makes its children only when they are asked for, so a view costs what
// is seen of it.
//
// In a diff a path is as wide as the larger of its two self costs, plus its callees. That way both what was added
// and what was removed can be seen.

import { isDiff, report } from "./data.js";
import { currentScope, oldColumn, state } from "./state.js";

/** The `id` of a box that stands for the paths that were left out or folded. */
export const LEFT_OUT = -1;

export class Box {
    /** @param {number} id @param {(box: Box) => Box[]} expand */
    constructor(id, expand = () => []) {
        this.id = id;
        this.expand = expand;
        this.now = 0;
        this.before = 0;
        this.width = 0;
        this.left = 0;
        this.depth = 0;
        /** What its children's widths are multiplied by, so that they fit under it. See CallTree.bottomUp. */
        this.scale = 1;
        /** In the top-down graph, its row of the scope's tree. */
        this.row = -1;
        /** @type {Box | null} */
        this.parent = null;
        /** @type {Box[] | null} */
        this.made = null;
    }

    /** @param {number} now @param {number} before */
    add(now, before, width = Math.max(now, before)) {
        this.now += now;
        this.before += before;
        this.width += width;
        return this;
    }

    /** Widest first. @returns {Box[]} */
    get children() {
        if (this.made) return this.made;
        this.made = this.expand(this).filter((child) => child.width > 0);
        this.made.sort((a, b) => Number(a.id === LEFT_OUT) - Number(b.id === LEFT_OUT) || b.width - a.width);
        let left = this.left;
        for (const child of this.made) {
            child.width *= this.scale;
            child.scale *= this.scale;
            child.left = left;
            child.depth = this.depth + 1;
            child.parent = this;
            left += child.width;
        }
        return this.made;
    }

    /** The boxes from the one under the root down to this one. */
    get ancestry() {
        const boxes = [];
        for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) boxes.push(box);
        return boxes.reverse();
    }

    /** As the state has it. */
    get path() {
        return this.ancestry.map(({ id }) => id).join(".");
    }
}

/** The scope's tree, with inclusive costs of the chosen event. */
export class CallTree {
    /** @param {NonNullable<Scope["tree"]>} table */
    constructor(table) {
        const size = table.id.length;
        this.table = table;
        this.self = [table.self[state.event], table.self[oldColumn()]];
        this.rest = [table.rest[state.event], table.rest[oldColumn()]];
        this.parent = new Int32Array(size);
        /** The number of rows in each subtree. */
        this.size = new Int32Array(size);
        this.now = new Float64Array(size);
        this.before = new Float64Array(size);
        this.width = new Float64Array(size);

        const open = [];
        for (let row = 0; row < size; row++) {
            open[table.depth[row]] = row;
            this.parent[row] = row ? open[table.depth[row] - 1] : -1;
        }
        const { self, rest } = this;
        for (let row = size - 1; row >= 0; row--) {
            this.size[row]++;
            this.now[row] += self[0][row] + rest[0][row];
            this.before[row] += self[1][row] + rest[1][row];
            this.width[row] += Math.max(self[0][row], self[1][row]) + Math.max(rest[0][row], rest[1][row]);
            if (!row) break;
            const parent = this.parent[row];
            this.size[parent] += this.size[row];
            this.now[parent] += this.now[row];
            this.before[parent] += this.before[row];
            this.width[parent] += this.width[row];
        }
    }

    /** @returns {Box} */
    topDown(row = 0) {
        const box = new Box(this.table.id[row], () => {
            const children = [new Box(LEFT_OUT).add(this.rest[0][row], this.rest[1][row])];
            for (let child = row + 1; child < row + this.size[row]; child += this.size[child])
                children.push(this.topDown(child));
            return children;
        });
        box.row = row;
        return box.add(this.now[row], this.before[row], this.width[row]);
    }

    /** The top row has the table's self costs, where the tree has others: it lacks small paths, and on cold ones gives
     * inlined code to the real function. What the tree lacks of a function is striped. Where it has more, the callers
     * are drawn narrower. A diff's tree has no inlined functions at all, so there the top row is the tree's own. */
    bottomUp() {
        const walks = new Walks(this);
        let boxes = walks.split(0, walks.count);
        if (!isDiff) {
            const inTree = new Map(boxes.map((box) => [box.id, box]));
            const { id: ids, self } = currentScope().functions;
            boxes = ids.map((id, row) => {
                const [cost, known] = [self[state.event][row], inTree.get(id) ?? new Box(id)];
                const lacking = new Box(LEFT_OUT).add(cost - known.now, cost - known.now);
                const box = new Box(id, () => [...known.expand(known), lacking]).add(cost, cost);
                box.scale = known.now > cost * (1 + 1e-9) ? cost / known.now : 1;
                return box;
            });
        }
        const root = new Box(0, () => boxes);
        for (const box of boxes) root.add(box.now, box.before, box.width);
        const unlisted = new Box(LEFT_OUT).add(this.now[0] - root.now, this.before[0] - root.before);
        boxes.push(unlisted);
        return root.add(unlisted.now, unlisted.before);
    }

    /** The functions on the path to this one that costs, or in a diff changed, the most. @param {number} id */
    hottestPath(id) {
        const heat = (/** @type {number} */ row) => Math.abs(this.now[row] - (isDiff ? this.before[row] : 0));
        const { width, table } = this;
        let best = 0;
        for (let row = table.id.indexOf(id, 1); row > 0; row = table.id.indexOf(id, row + 1))
            if (width[row] && (!best || (heat(row) - heat(best) || width[row] - width[best]) > 0)) best = row;
        const ids = [];
        for (; best > 0; best = this.parent[best]) ids.push(this.table.id[best]);
        return ids.reverse();
    }
}

/** A *walk* carries a path's self cost up the tree. A box of the bottom-up graph is a range of the walks, and making
 * its children sorts that range, in place, by the function that each has reached. */
class Walks {
    /** @param {CallTree} tree */
    constructor(tree) {
        const size = tree.parent.length;
        this.tree = tree;
        /** By walk: the row whose cost it carries, then the row that it has reached. */
        this.rows = new Int32Array(2 * size);
        this.unsorted = new Int32Array(2 * size);
        /** By function, and all zero between splits. */
        this.places = new Int32Array(report.functions.length);
        this.count = 0;
        for (let row = 1; row < size; row++)
            if (tree.self[0][row] || tree.self[1][row])
                this.rows[2 * this.count] = this.rows[2 * this.count++ + 1] = row;
    }

    /** Takes each walk one step up. Those that had reached the root, function 0, get no box.
     * @param {number} first @param {number} end @returns {Box[]} */
    split(first, end) {
        const { rows, unsorted, places } = this;
        const { table, parent, self } = this.tree;
        const ids = [];
        for (let at = 2 * first; at < 2 * end; at += 2) {
            unsorted[at] = rows[at];
            const id = table.id[(unsorted[at + 1] = rows[at + 1])];
            if (!places[id]++) ids.push(id);
        }
        let next = first;
        for (const id of ids) [places[id], next] = [next, next + places[id]];
        for (let at = 2 * first; at < 2 * end; at += 2) {
            const place = 2 * places[table.id[unsorted[at + 1]]]++;
            rows[place] = unsorted[at];
            rows[place + 1] = parent[unsorted[at + 1]];
        }

        const boxes = [];
        for (const id of ids) {
            const [from, to] = [first, places[id]];
            const box = new Box(id, () => this.split(from, to));
            for (let at = 2 * from; at < 2 * to; at += 2) box.add(self[0][rows[at]], self[1][rows[at]]);
            if (id) boxes.push(box);
            places[id] = 0;
            first = to;
        }
        return boxes;
    }
}

/** @type {{key: string, tree: CallTree | null, roots: Record<string, Box>}} */
let built = { key: "", tree: null, roots: {} };

export function currentTree() {
    const key = `${state.mine} ${state.thread} ${state.event}`;
    const table = currentScope().tree;
    if (built.key !== key) built = { key, tree: table && new CallTree(table), roots: {} };
    return built.tree;
}

/** Null unless a flame graph is shown. */
export function currentRoot() {
    const tree = currentTree();
    if (!tree || state.view === "timeline") return null;
    return (built.roots[state.view] ??= state.view === "flame" ? tree.topDown() : tree.bottomUp());
}

export function selectedBox() {
    let box = state.path ? currentRoot() : null;
    for (const id of state.path.split(".")) box = box?.children.find((child) => child.id === Number(id)) ?? null;
    return box;
}

/** The selected box, if it is a path to the selected function. It may instead stand in for one that has no box. */
export function selectedPathBox() {
    const box = state.view === "flame" ? selectedBox() : null;
    return box?.id === state.id ? box : null;
}
