// Copies words between two storage buffers, which need no usage for copies.

struct Request {
    first_source: u32,
    first_destination: u32,
    words: u32,
    // The bits of the destination's first and last word that belong to a neighbour of 16-bit keys.
    kept_in_first: u32,
    kept_in_last: u32,
}

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> destination: array<u32>;
@group(0) @binding(8) var<uniform> request: Request;

const GROUP_SIZE: u32 = 128u;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var word: u32 = id.x; word < request.words; word += groups.x * GROUP_SIZE) {
        let kept: u32 = select(0u, request.kept_in_first, word == 0u)
            | select(0u, request.kept_in_last, word == request.words - 1u);
        var value: u32 = source[request.first_source + word];
        if kept != 0u {
            value = (value & ~kept) | (destination[request.first_destination + word] & kept);
        }
        destination[request.first_destination + word] = value;
    }
}
