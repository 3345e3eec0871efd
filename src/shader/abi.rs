//! Constants and layouts that host and shaders share. `build.rs` writes them out as `abi.glsl`.

/// Declares `u32` constants, and a function that gives their GLSL.
macro_rules! shared_constants {
    ($glsl:ident; $($(#[$doc:meta])* $name:ident = $value:expr,)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*

        fn $glsl() -> String {
            [$(format!("#define {} {}u\n", stringify!($name), $name)),*].concat()
        }
    };
}

/// Declares structs of `u32` fields, and a function that gives their GLSL.
macro_rules! shared_structs {
    ($glsl:ident; $($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name { $($(#[$field_doc])* pub $field: u32,)* }

            impl $name {
                pub const WORDS: usize = [$(stringify!($field)),*].len();

                pub fn words(&self) -> [u32; Self::WORDS] {
                    [$(self.$field),*]
                }
            }
        )*

        fn $glsl() -> String {
            [$(struct_glsl(stringify!($name), &[$(stringify!($field)),*])),*].concat()
        }
    };
}

/// A struct, and a macro that reads one from the push constants.
fn struct_glsl(name: &str, fields: &[&str]) -> String {
    let members: String = fields.iter().map(|field| format!(" uint {field};")).collect();
    let words: Vec<_> = (0..fields.len()).map(|word| format!("push.params[{word}]")).collect();
    format!("struct {name} {{{members} }};\n#define PUSHED_{name} {name}({})\n", words.join(", "))
}

/// Declares the specialization constants. A field's position is its id; GLSL sees it in upper case.
/// The first four are declared in `glsl/io/push.glsl` and `glsl/lib/config.glsl`.
macro_rules! specialization {
    ($glsl:ident; $($(#[$doc:meta])* $field:ident,)*) => {
        /// Values of the specialization constants.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Constants { $($(#[$doc])* pub $field: u32,)* }

        impl Constants {
            /// The values in the order of their ids, from 0.
            pub fn words(&self) -> [u32; [$(stringify!($field)),*].len()] {
                [$(self.$field),*]
            }
        }

        fn $glsl() -> String {
            let declare = |(id, name): (usize, &&str)| {
                format!("layout(constant_id = {id}) const uint {} = 1;\n", name.to_uppercase())
            };
            [$(stringify!($field)),*].iter().enumerate().skip(4).map(declare).collect()
        }
    };
}

specialization! { specialization_glsl;
    /// The workgroup size again, as `local_size_x_id`: GLSL cannot name that constant.
    local_size,
    /// Invocations in a workgroup: a power of two.
    group_size,
    /// Width of a subgroup, native or emulated. It divides `group_size`.
    lanes,
    /// Keys that an invocation holds in registers.
    items,
    /// Words of an element of the key buffer: 1 or 2.
    key_words,
    /// Words that are compared: `key_words`, or 1 for a record.
    sort_words,
    /// Words of a value or index: 0, 1 or 2.
    value_words,
    /// 1 if the order of equal keys can show in the result.
    stable,
    /// The network shuffles between invocations whose indices differ in this many low bits.
    shuffle_bits,
    /// The network's merges across invocations that are straight code: at most 6.
    written_merges,
    /// 1 if multiply-adds are to do some of the comparing.
    multiplies,
    /// Bins give way to counting if they need more merge phases than this for each of its passes.
    merge_phases_per_pass,
    /// Bits that one counting pass takes on chip.
    digit_bits,
    /// The most buckets of a partition, or digit values of a radix pass: a power of two.
    max_fanout,
    /// Slots for each short chunk, padding included. 0 for segments.
    chunk_size,
    /// 1 if chunks fill their slots and are written whole.
    dense,
    /// 1 if a split reads the buckets of an earlier one.
    gathers,
    /// Slots in the largest tile that finishes a bucket.
    finish_tile,
    /// 1 if the kernel notes its branches in the trace.
    traces,
    /// 1 if keys have 16 bits, and lie two to a word. `key_words` and `sort_words` are then 1.
    half_keys,
    /// 1 if a module with `MAYBE_IN_PLACE` reads its output bindings.
    reads_output,
    /// 1 if `chunk_size` is only the least, and the first of the kernel's own parameters gives the levels of a run.
    any_length,
    /// 1 if the keys are sure not to take NumPy's order, which leaves its code out.
    total_order,
    /// 1 if the keys' input binding, or their output binding, holds each key beside its value.
    paired_input,
    paired_output,
    /// Up to this many rows, an invocation reads one row of a split's table. Beyond, it reads four.
    short_table_rows,
    /// The most samples of the root that one dispatch ranks.
    drawn_samples,
    /// 1 if each piece of a long bucket has its own workgroup.
    spreads_pieces,
    /// 1 if the count of a radix sort also moves the input out of the scatter's way.
    moves_input,
}

shared_constants! { constants_glsl;
    /// Words of the width probe's result.
    PROBE_LANES = 0,
    PROBE_VERDICT = 1,
    /// The verdict on sound subgroups. A range that the probe never wrote is unlikely to hold it.
    PROBE_SOUND = 0x5AFE_1A9E,

    /// Storage buffers that one kernel may bind.
    BINDING_COUNT = 8,
    BINDING_KEYS_IN = 0,
    BINDING_KEYS_OUT = 1,
    BINDING_VALUES_IN = 2,
    BINDING_VALUES_OUT = 3,
    /// Counters, lists and tables in the scratch range.
    BINDING_WORK = 4,
    /// A kernel has only one use for each of the last three.
    FREE_BINDING_A = 5,
    FREE_BINDING_B = 6,
    FREE_BINDING_C = 7,
    BINDING_COUNT_BUFFER = FREE_BINDING_A,
    BINDING_MERGE_KEYS = FREE_BINDING_A,
    /// Chunk counts, or the begins of segments.
    BINDING_BOUNDS = FREE_BINDING_B,
    BINDING_MERGE_VALUES = FREE_BINDING_B,
    BINDING_SEGMENT_ENDS = FREE_BINDING_C,
    BINDING_SELECTED_COUNTS = FREE_BINDING_C,
    /// The work range again, read only.
    BINDING_SETTLED = FREE_BINDING_C,
    /// These are for kernels that bind no keys, no scratch, or no values.
    BINDING_SEGMENT_COUNT = BINDING_KEYS_IN,
    BINDING_SEGMENT_COUNT_FOR_WORK = BINDING_WORK,
    BINDING_ROOT_GRIDS = BINDING_VALUES_OUT,

    /// The bit of a binding's first word that says that its range starts two bytes later.
    ODD_HALF_BIT = 31,
    /// Push constant words for a kernel's own parameters.
    PARAM_WORDS = 13,

    /// Flags of `RangeParams`.
    READS_COUNT = 1 << 0,
    READS_CHUNK_COUNTS = 1 << 1,
    READS_SEGMENTS = 1 << 2,
    READS_SEGMENT_COUNT = 1 << 3,
    GENERATES_INDICES = 1 << 4,
    SKIPS_KEYS = 1 << 5,
    /// The level has one node, which holds a whole buffer.
    SPLITS_ROOT = 1 << 6,
    /// The first level's nodes are chunks, all but the last full, so each knows where its records go.
    EVEN_NODES = 1 << 7,
    FILLS_LIST = 1 << 8,
    SAMPLES_POORLY = 1 << 10,
    /// A segment ends where the next begins.
    SHARES_OFFSETS = 1 << 11,
    /// The buckets are to be finished, not split again.
    LAST_LEVEL = 1 << 12,
    /// The merge room holds the count, and no other workgroup reads it.
    HAS_MERGE_ROOM = 1 << 13,
    /// Segments go to other ranges, even those of one key.
    COPIES_INPUT = 1 << 14,
    SKIPS_SCAN = 1 << 15,
    /// A filter has whole rows and a small k, so it puts them in order itself.
    ORDERS_OUTPUT = 1 << 18,

    /// The work range starts with the trace, a bit for each branch that ran.
    TRACE_WORD = 0,
    TRACE_BINS = 1 << 0,
    TRACE_COUNTING = 1 << 1,
    TRACE_TIE_REPAIR = 1 << 2,
    TRACE_LATER_ROUND = 1 << 3,
    TRACE_SETTLED_RANKS = 1 << 4,
    TRACE_LONG_BUCKET = 1 << 5,
    TRACE_GATHERED_SPLIT = 1 << 6,
    TRACE_MERGE = 1 << 7,
    TRACE_FULL_INTERVAL = 1 << 8,
    TRACE_RADIX = 1 << 9,
    TRACE_CHOSEN_SPLITTERS = 1 << 10,
    TRACE_UNREACHED_SPLITTER = 1 << 11,
    TRACE_LIMIT_LIFTED = 1 << 12,
    TRACE_LIMIT_LOWERED = 1 << 13,
    TRACE_LONG_TABLE = 1 << 14,
    TRACE_STRAY_BITS = 1 << 15,
    TRACE_THIRD_ROUND = 1 << 16,
    TRACE_LATER_WINDOW = 1 << 17,
    TRACE_SPREAD_PIECES = 1 << 18,
    TRACE_PACKED_INDICES = 1 << 19,
    TRACE_BATCHED_TILES = 1 << 20,
    TRACE_LONG_CHAINS = 1 << 21,
    TRACE_TOP_DIGIT = 1 << 22,
    TRACE_COUNTED_LEADING_BITS = 1 << 23,
    TRACE_DROPPED_POSITIONS = 1 << 24,
    /// A short row was dealt again. The next two bits are for a second and a third time.
    TRACE_FIRST_DEAL = 1 << 28,
    /// Kernels that run side by side only read the work range, and have a trace of their own. The work range then
    /// starts at this word of scratch, where no binding of it reaches back to that trace.
    WORK_WORD_AFTER_TRACE = 96,
    /// Queue headers follow the trace.
    FIRST_QUEUE = 1,
    QUEUE_WORDS = 5,
    GRID_WORDS = 3,

    /// Each class of segments has a queue, and the tables of `rungs.glsl` follow those.
    MAX_SEGMENT_CLASSES = 8,
    RUNG_TABLES = FIRST_QUEUE + MAX_SEGMENT_CLASSES * QUEUE_WORDS,
    RUNGS = 64,
    FIRST_RUNG = 3,
    /// The most segments that one workgroup of `direct.comp` looks at.
    DIRECT_SEGMENTS_PER_GROUP = 64,
    /// The classes follow `BinParams`.
    FIRST_CLASS_PARAM = BinParams::WORDS as u32,

    /// Sizes of the entries in `split_records.glsl`: multiples of four words, which are read at once.
    NODE_WORDS = 8,
    TILE_ENTRY_WORDS = 4,
    BUCKET_WORDS = 4,
    /// The columns of a split's table that lie together. Their 32 bytes are one memory transaction.
    TABLE_BLOCK_COLUMNS = 16,
    /// A bucket's number shares a word with its piece's.
    BUCKET_BITS = 12,
    /// The root gets no buckets shorter than this for the sake of having more.
    SHORTEST_BUCKET = 400,
    /// Samples that one workgroup of `draw.comp` ranks, and intervals that one of `choose.comp` does.
    RANKED_PER_GROUP = 8,
    INTERVALS_PER_GROUP = 8,
    PIVOT_WORDS = 4,
    SELECT_THRESHOLD_WORDS = 3,
    /// Invocations for each short row of a top-k whose shape is chosen when recording, at least.
    FEWEST_PUSHED_SHARERS = 8,
    /// With `ORDERS_OUTPUT`, a workgroup has this many invocations for each of the k keys at least.
    INVOCATIONS_PER_ORDERED_KEY = 4,

    /// All NaNs are equal and sort last, and -0 equals +0.
    KEY_NUMPY_ORDER = 1,
    /// A record's key is its second word.
    KEY_IN_SECOND_WORD = 2,
    /// IEEE half floats have a shorter exponent than all other floats of one word.
    KEY_IS_F16 = 4,
    /// With `KEY_NUMPY_ORDER`, NaNs sort first instead. That gives PyTorch's descending order.
    KEY_NAN_FIRST = 8,
    KEY_DESCENDING = 1 << 31,
}

shared_structs! { structs_glsl;
    /// Turns a stored key into an unsigned one that sorts ascending. "High" is the only word of a 32-bit key.
    KeyParams {
        /// Bits of the high word to invert when it is negative.
        negative_flip,
        flip_high,
        /// The bit range.
        mask_low,
        mask_high,
        flags,
    }

    /// Which keys a dispatch works on. A whole buffer is one chunk.
    RangeParams {
        /// The count, or the upper bound of a GPU-side one.
        count,
        chunks,
        chunk_length,
        /// Entries written for each chunk, and their stride in the output. In a split, for each tile.
        output_length,
        flags,
        grid_side,
    }

    /// Words of the work range.
    ClearParams {
        first,
        size,
    }

    /// One level of a split. Queues and arrays are given by their first word in the work range.
    StageParams {
        source_queue,
        sources,
        nodes,
        tile_queue,
        tiles,
        bucket_queue,
        buckets,
        table,
        /// The mean length to aim for.
        bucket_length,
        max_fanout,
        samples_per_bucket,
        /// Enough buckets of the root to keep the device busy.
        busy_fanout,
        seed,
    }

    FinishParams {
        /// The queue of buckets and its entries, or the root's record.
        source_queue,
        sources,
        root_table,
        root_fanout,
        /// Buckets up to this length are not long.
        longest_short,
        /// Only where each piece of a long bucket has its own workgroup.
        piece_queue,
        pieces,
        /// The passes of the merge that this dispatch makes.
        first_pass,
        end_pass,
    }

    RadixParams {
        table,
        shift,
        bits,
        /// If not 0, the second digit goes in one word with an index of this many bits.
        index_bits,
        /// The invocations of the scan.
        most_batches,
    }

    /// The next two start with these as well.
    SegmentParams {
        segments,
        stride,
    }

    DirectParams {
        segments,
        stride,
        /// The lengths that the kernel takes.
        shortest,
        longest,
        entries,
        queues_end,
    }

    BinParams {
        segments,
        stride,
        entries,
        /// The indirect arguments of the classes.
        grids,
    }

    SegmentQueueParams {
        queue,
        entries,
        first_rung,
        last_rung,
    }

    ShortRowParams {
        sharer_bits,
        seed,
    }

    FilterParams {
        /// Workgroups for each row.
        slices,
        seed,
    }

    SelectParams {
        pass,
        passes,
        slices,
        slice_length,
        row_words,
    }
}

shared_constants! { check_constants_glsl;
    /// The validator's counters, by word. The check after a sort clears from `CHECK_MARK_AFTER` on.
    CHECK_MARK_BEFORE = 0,
    /// Checksums have two words.
    CHECK_UNTOUCHED_BEFORE = 1,
    CHECK_CONTENT_BEFORE = 3,
    CHECK_MARK_AFTER = 5,
    CHECK_UNTOUCHED_AFTER = 6,
    CHECK_CONTENT_AFTER = 8,
    CHECK_KEYS_CHECKED = 10,
    CHECK_INVERSIONS = 11,
    CHECK_UNSTABLE_TIES = 12,
    CHECK_BAD_INDICES = 13,
    CHECK_BAD_BOUNDARIES = 14,
    /// Inverted, so that 0 means none.
    CHECK_FIRST_BAD = 15,
    CHECK_DISORDER = 16,
    /// Public, so it leaves room for more counters.
    CHECK_REPORT_WORDS = 32,
    CHECK_KEY_COUNT = 32,
    CHECK_SEGMENT_COUNT = 33,
    CHECK_TILE_COUNT = 34,
    CHECK_TABLE = 35,
    CHECK_BOUNDARY_WORDS = 5,
    CHECK_TILE_WORDS = 2,
    /// Shows that a recording ran.
    CHECK_MARK = 0xC4EC_4ED1,
    CHECK_SWEEP_CELLS = 2048,
    /// One invocation checks a segment up to this length. Longer ones go in tiles.
    CHECK_SHORT_ENTRIES = 128,
    CHECK_TILE_ENTRIES = 16384,

    /// The side has a key buffer.
    SIDE_KEYS = 1,
    /// The side has a value or index buffer.
    SIDE_VALUES = 1 << 1,
    /// The sort writes the entries of its runs.
    SIDE_WRITTEN = 1 << 2,
    /// Its entries go into a content checksum.
    SIDE_CONTENT = 1 << 3,
    /// Keys count as part of an entry.
    SIDE_ENTRY_KEYS = 1 << 4,
    /// It holds the result, whose order is checked.
    SIDE_ORDERED = 1 << 5,
    SIDE_INDICES = 1 << 6,
    /// An entry's value is the index that the sort will generate for it.
    SIDE_RANK_IS_INDEX = 1 << 7,
    /// An entry's key is the input key that its index points at.
    SIDE_KEYS_BY_INDEX = 1 << 8,
    SIDE_TOP_K = 1 << 9,
    SIDE_CHUNKS = 1 << 10,
    SIDE_CHUNK_COUNTS = 1 << 11,
    /// It lists the tiles of long segments, for itself and for the other side.
    SIDE_LISTS_TILES = 1 << 12,
}

shared_structs! { check_structs_glsl;
    /// The words that the validator resets, and the counts that it notes.
    CheckSetup {
        first_word,
        end_word,
        mark_word,
        keys,
        keys_on_gpu,
        segments,
        segments_on_gpu,
    }
    /// The inputs or the outputs of a sort, as the validator reads them.
    CheckSide {
        flags,
        value_words,
        cells,
        /// Cells from one chunk to the next: its length, or k.
        run_stride,
        chunk_length,
        bounds_stride,
        /// 1 where a segment ends at the next offset.
        ends_shift,
        max_tiles,
        /// The checksums to add to.
        content_word,
        untouched_word,
    }
}

shared_constants! { step_constants_glsl;
    BINDING_STEP_INPUT = BINDING_KEYS_IN,
    BINDING_STEP_OUTPUT = BINDING_KEYS_OUT,
    BINDING_STEP_INDICES = BINDING_VALUES_IN,
    BINDING_STEP_TOTAL = BINDING_VALUES_OUT,
}

shared_structs! { step_structs_glsl;
    OffsetParams {
        segments,
        /// Offsets that one workgroup writes: at most a tile.
        group_segments,
        /// A key's segment is its bits from `shift` on, under `mask`.
        shift,
        mask,
    }

    GatherParams {
        input_rows,
        row_bytes,
    }

    InverseParams {
        /// Words of the output. An index that is not below this is skipped.
        places,
    }
}

/// `flag` if it is set, or else 0.
pub fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

/// The text of `abi.glsl`.
#[allow(dead_code, reason = "called by build.rs")]
pub fn glsl() -> String {
    let parts = [specialization_glsl(), constants_glsl(), structs_glsl(), check_constants_glsl(), check_structs_glsl()];
    let steps = step_constants_glsl() + &step_structs_glsl();
    format!("#ifndef ABI_GLSL\n#define ABI_GLSL\n{}{steps}#endif\n", parts.concat())
}
