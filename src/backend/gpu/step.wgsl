// One step of an iteration of IDA*, on two six-tile partitions. `steps.rs` puts constants before it.
//
// The nodes that have yet to be expanded are the last step's children, which are in one of two lists,
// and a stack. A step takes a batch of those children, and stacks the others. If there are too few,
// it takes the rest of its batch off the stack. Each of a node's three possible children gets an
// invocation, and those within the bound go to the other list.
//
// No invocation loops over nodes or waits for another workgroup. So the kernel needs only core WGSL,
// and a step is too short for a driver's watchdog.

struct Parameters {
    partitions: array<PartitionLayout, 2>,
    bound: u32,
    // The most nodes that a step expands. Each list of children has room for three times as many.
    batch: u32,
    stack_room: u32,
    // The entries in each column of `nodes`: the two lists, and then the stack.
    column_length: u32,
    // A mask with a bit for each cell of the board.
    cells: u32,
    // Where the cohort directory's records, and the automaton's transitions, start in `numbering`.
    records_start: u32,
    automaton_start: u32,
}

struct PartitionLayout {
    // For each move, what it adds to the blank's cell.
    cell_offsets: vec4<i32>,
    // For each pattern: its tiles, its table's first word, and the words in a row of that table.
    tile_counts: vec4<u32>,
    table_starts: vec4<u32>,
    row_words: vec4<u32>,
}

// The state of the iteration between two steps.
struct Counters {
    // The nodes in the list that the last step filled, and the moves that those allow in all.
    children: u32,
    children_moves: u32,
    // The path prefix of the alphabetically first solution so far, or all ones.
    first_solution: u32,
    // Not 0 if a node did not fit on the stack, which voids the iteration.
    has_overflowed: u32,
    stacked: u32,
    steps: u32,
    // Counts of 64 bits, the low word first.
    expanded: vec2<u32>,
    generated: vec2<u32>,
}

// `Counters`, as a step writes them. Reading them atomically too would be 2.7 times slower.
struct NewCounters {
    children: atomic<u32>,
    children_moves: atomic<u32>,
    first_solution: atomic<u32>,
    has_overflowed: atomic<u32>,
    stacked: u32,
    steps: u32,
    expanded: vec2<u32>,
    generated: vec2<u32>,
}

struct Node {
    // Each partition's `PartitionState`: its two `bits`, and then its two `patterns`.
    first: vec4<u32>,
    second: vec4<u32>,
    // The `AutomatonState`, above a byte for the bound less the node's depth.
    control: u32,
    // The first moves of the node's path, at two bits each from the top.
    prefix: u32,
}

// A table lookup that has been begun. `state` has the move applied, but still the old value. The new
// value follows from a `bit` of a `word` of the tables.
struct Lookup {
    state: vec4<u32>,
    pattern: u32,
    word: u32,
    bit: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> first_tables: array<u32>;
@group(0) @binding(2) var<storage, read> second_tables: array<u32>;
@group(0) @binding(3) var<storage, read> numbering: array<u32>;
@group(0) @binding(4) var<storage, read_write> nodes: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read> before: Counters;
@group(0) @binding(6) var<storage, read_write> after: NewCounters;
// The counters that the next step will write, which this step clears.
@group(0) @binding(7) var<storage, read_write> after_next: Counters;

// The workgroup's surviving children in the low half, and the moves that they allow in the high.
var<workgroup> survivors: atomic<u32>;
// The place of the workgroup's first survivor in the list of children.
var<workgroup> first_place: u32;

// How many nodes this step expands.
//
// The stack cannot overflow. A step that takes t nodes adds at most 2t, so only a step that takes
// one node can pass `limit`. Steps that take one node are a depth-first search, which adds at most
// two nodes for each move of the bound. Taking a quarter of the free room, and not half, slows the
// stack's growth before it is full.
fn nodes_to_take() -> u32 {
    let waiting = before.children + before.stacked;
    let limit = parameters.stack_room - 2u * parameters.bound;
    return min(waiting, clamp((limit - min(waiting, limit)) / 4u, 1u, parameters.batch));
}

// `PartitionPair::begin` in `heuristic/six_tile.rs`, which explains the state.
fn begin_lookup(state: vec4<u32>, tables: PartitionLayout, direction: u32) -> Lookup {
    // The tile moves from the cell `source` to the blank's cell.
    let blank = state.x >> BLANK_SHIFT;
    let source = u32(i32(blank) + tables.cell_offsets[direction]);
    let both = (1u << source) | (1u << blank);
    let low = 0u - ((state.x >> source) & 1u);
    let high = 0u - ((state.y >> source) & 1u);
    let pattern = (low & 1u) | (high & 2u);
    let old_cells = ~(state.x ^ low) & ~(state.y ^ high) & (parameters.cells ^ (1u << blank));
    let cells = old_cells ^ both;

    let rank_shift = (pattern & 1u) * PATTERN_BITS + 2u;
    let old_rank = (select(state.z, state.w, high != 0u) >> rank_shift) & 1023u;
    let old_place = countOneBits(old_cells & ((1u << source) - 1u));
    let place = countOneBits(cells & ((1u << blank) - 1u));
    let reordering = (old_rank * MOST_PATTERN_TILES + old_place) * MOST_PATTERN_TILES + place;
    let rank = numbering[RANKS_START + reordering];

    // `CohortDirectory::number` in `pdb/cohorts.rs`.
    let high_part = (tables.tile_counts[pattern] << HIGH_CELLS) | (cells >> LOW_CELLS);
    let cell_set = numbering[HIGH_START + high_part] + numbering[cells % (1u << LOW_CELLS)];
    let record = parameters.records_start + 4u * cell_set;
    let regions = numbering[record + source / CELLS_IN_WORD];
    let cohort = numbering[record + 3u] + ((regions >> (source % CELLS_IN_WORD * 3u)) & 7u);

    let rank_change = (old_rank ^ rank) << rank_shift;
    let blank_change = (source ^ blank) << BLANK_SHIFT;
    let change =
        vec4((both & low) ^ blank_change, both & high, rank_change & ~high, rank_change & high);
    let word = tables.table_starts[pattern] + rank * tables.row_words[pattern] + cohort / 32u;
    return Lookup(state ^ change, pattern, word, cohort % 32u);
}

// `PartitionPair::finish`: the state after the move, given the table's `word`.
fn finish_lookup(lookup: Lookup, word: u32) -> vec4<u32> {
    var state = lookup.state;
    let high = 0u - (lookup.pattern >> 1u);
    let shift = (lookup.pattern & 1u) * PATTERN_BITS;
    let old_value = (select(state.z, state.w, high != 0u) >> shift) & 3u;
    let value = (((word >> lookup.bit) & 1u) << 1u) | (~old_value & 1u);
    let change = (old_value ^ value) << shift;
    state.z = (state.z ^ (change & ~high)) + ((2u - ((value - old_value) & 3u)) << TOTAL_SHIFT);
    state.w ^= change & high;
    return state;
}

// The partition state in `column` and the next, of the node at `place`.
fn load_state(column: u32, place: u32) -> vec4<u32> {
    let start = column * parameters.column_length + place;
    return vec4(nodes[start], nodes[start + parameters.column_length]);
}

fn store_node(place: u32, node: Node) {
    let column = parameters.column_length;
    nodes[place] = node.first.xy;
    nodes[column + place] = node.first.zw;
    nodes[2u * column + place] = node.second.xy;
    nodes[3u * column + place] = node.second.zw;
    nodes[4u * column + place] = vec2(node.control, node.prefix);
}

// The moves that a node's automaton state allows, at a bit each.
fn allowed_moves(control: u32) -> u32 {
    return (control >> 8u) & 15u;
}

// Child `number` of the node at `place`. It allows no moves unless it is to be expanded.
fn make_child(place: u32, number: u32) -> Node {
    var child = Node();
    let parent = nodes[4u * parameters.column_length + place];
    var moves = allowed_moves(parent.x);
    moves &= moves - u32(number > 0u);
    moves &= moves - u32(number > 1u);
    if moves == 0u {
        return child;
    }
    let direction = firstTrailingBit(moves);
    let left = parent.x & 255u;
    let depth = parameters.bound - left;
    child.prefix = parent.y | select(0u, direction << (30u - 2u * depth), depth < PREFIX_MOVES);
    // The CPU searches again below the first solution's prefix, so that prefix is dropped too.
    if child.prefix >= before.first_solution {
        return child;
    }

    let one = begin_lookup(load_state(0u, place), parameters.partitions[0], direction);
    child.first = finish_lookup(one, first_tables[one.word]);
    if (child.first.z >> TOTAL_SHIFT) >= left {
        return child;
    }
    let other = begin_lookup(load_state(2u, place), parameters.partitions[1], direction);
    child.second = finish_lookup(other, second_tables[other.word]);
    if (child.second.z >> TOTAL_SHIFT) >= left {
        return child;
    }

    if left == 1u {
        atomicMin(&after.first_solution, child.prefix);
    } else {
        let next = numbering[parameters.automaton_start + 4u * (parent.x >> 12u) + direction];
        child.control = (next << 8u) | (left - 1u);
    }
    return child;
}

fn add_to_count(count: vec2<u32>, more: u32) -> vec2<u32> {
    return count + vec2(more, u32(count.x > ~more));
}

// Writes the counters that do not depend on this step's children.
fn carry_counters(taken: u32) {
    after.stacked = before.children + before.stacked - taken;
    after.steps = before.steps + 1u;
    after.expanded = add_to_count(before.expanded, taken);
    after.generated = add_to_count(before.generated, before.children_moves);
    atomicMin(&after.first_solution, before.first_solution);
    atomicOr(&after.has_overflowed, before.has_overflowed);
    after_next.children = 0u;
    after_next.children_moves = 0u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let invocation = group.x * WORKGROUP_SIZE + lane;
    let children = before.children;
    let taken = nodes_to_take();
    let old_list = (before.steps & 1u) * 3u * parameters.batch;
    let new_list = 3u * parameters.batch - old_list;
    let stack_top = 6u * parameters.batch + before.stacked;
    if invocation == 0u {
        carry_counters(taken);
    }

    // 1. Stack the children that this step does not take. A step that has any pops no node, so none is
    // overwritten. The earliest go on top, which keeps the search close to alphabetical order.
    if taken + invocation < children {
        if before.stacked + invocation < parameters.stack_room {
            for (var column = 0u; column < COLUMNS; column++) {
                let start = column * parameters.column_length;
                let child = old_list + children - 1u - invocation;
                nodes[start + stack_top + invocation] = nodes[start + child];
            }
        } else {
            atomicOr(&after.has_overflowed, 1u);
        }
    }
    if group.x * WORKGROUP_SIZE >= 3u * taken {
        return;
    }

    // 2. Make one child of a node that is taken.
    var child = Node();
    let parent = invocation / 3u;
    if parent < taken {
        let place = select(stack_top + children - 1u - parent, old_list + parent, parent < children);
        child = make_child(place, invocation % 3u);
    }

    // 3. Append the survivors, with one addition to each of the GPU's counters for the workgroup.
    let moves = countOneBits(allowed_moves(child.control));
    var place = 0u;
    if lane == 0u {
        atomicStore(&survivors, 0u);
    }
    workgroupBarrier();
    if moves > 0u {
        place = atomicAdd(&survivors, (moves << 16u) | 1u) & 0xffffu;
    }
    workgroupBarrier();
    if lane == 0u {
        let totals = atomicLoad(&survivors);
        first_place = atomicAdd(&after.children, totals & 0xffffu);
        atomicAdd(&after.children_moves, totals >> 16u);
    }
    workgroupBarrier();
    if moves > 0u {
        store_node(new_list + first_place + place, child);
    }
}
