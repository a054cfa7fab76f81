// The boxes of the two flame graphs. A box makes its children only when they are asked for, so a view costs what
// is seen of it.
//
// In a diff a path is as wide as the larger of its two self costs, plus its callees. That way both what was added
// and what was removed can be seen.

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
            Object.assign(child, { left, depth: this.depth + 1, parent: this });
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

    /** Groups self costs by the function at one step of their paths.
     * @param {number[]} walks Pairs of rows: where the cost was spent, and the step, which is above or at it. */
    group(walks) {
        /** @type {Map<number, {box: Box, onward: number[]}>} */
        const groups = new Map();
        for (let i = 0; i < walks.length; i += 2) {
            const [spent, step] = [walks[i], walks[i + 1]];
            const id = this.table.id[step];
            let group = groups.get(id);
            if (!group) {
                /** @type {number[]} */
                const onward = [];
                groups.set(id, (group = { box: new Box(id, () => [...this.group(onward).values()]), onward }));
            }
            group.box.add(this.self[0][spent], this.self[1][spent]);
            if (this.parent[step] > 0) group.onward.push(spent, this.parent[step]);
        }
        return new Map([...groups].map(([id, { box }]) => [id, box]));
    }

    /** The first level has each function's whole self cost, also where the tree lacks some of its paths. */
    bottomUp() {
        const walks = [];
        for (let row = 1; row < this.parent.length; row++)
            if (this.self[0][row] || this.self[1][row]) walks.push(row, row);
        const byFunction = this.group(walks);
        const { id: ids, self } = currentScope().missing;
        ids.forEach((id, i) => {
            const known = byFunction.get(id) ?? new Box(id);
            const missing = new Box(LEFT_OUT).add(self[state.event][i], self[oldColumn()][i]);
            const box = new Box(id, () => [...known.expand(known), missing]);
            byFunction.set(id, box.add(known.now, known.before, known.width).add(missing.now, missing.before));
        });
        const boxes = [...byFunction.values()];
        const root = new Box(0, () => boxes);
        for (const box of boxes) root.add(box.now, box.before, box.width);
        const unlisted = new Box(LEFT_OUT).add(this.now[0] - root.now, this.before[0] - root.before);
        boxes.push(unlisted);
        return root.add(unlisted.now, unlisted.before);
    }

    /** The cost of the paths with a matching function on them, each counted once. @param {boolean[]} matches */
    matchedCost(matches) {
        let cost = 0;
        for (let row = 1; row < this.parent.length; ) {
            const matched = matches[this.table.id[row]];
            if (matched) cost += this.now[row];
            row += matched ? this.size[row] : 1;
        }
        return cost;
    }

    /** The functions that lead to the costliest path that ends in this one. @param {number} id */
    hottestPath(id) {
        let best = 0;
        for (let row = 1; row < this.parent.length; row++)
            if (this.table.id[row] === id && (!best || this.width[row] > this.width[best])) best = row;
        const ids = [];
        for (; best > 0; best = this.parent[best]) ids.push(this.table.id[best]);
        return ids.reverse();
    }
}

/** @type {{key: string, tree: CallTree | null, roots: Record<string, Box>}} */
let built = { key: "", tree: null, roots: {} };

export function currentTree() {
    const key = `${state.scope} ${state.event}`;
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
