// Projects each splat, and appends those in view to a list of depths and ids, in no particular order.

struct Camera {
    // The columns are right, up and forward, each with its offset.
    view: mat3x4f,
    image_size: vec2f,
    // In pixels.
    focal_length: f32,
}

struct DrawArguments {
    vertex_count: u32,
    instance_count: atomic<u32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> splats: array<Splat>;
@group(0) @binding(2) var<storage, read_write> sprites: array<Sprite>;
@group(0) @binding(3) var<storage, read_write> depths: array<f32>;
@group(0) @binding(4) var<storage, read_write> ids: array<u32>;
@group(0) @binding(5) var<storage, read_write> draw: DrawArguments;

const NEAR = 0.1;
// A variance, in square pixels, that keeps thin splats from flickering.
const BLUR = 0.3;
// The linear approximation fails far to the side, where it would smear a splat across the picture.
const FARTHEST_OFF_CENTRE = 1.0;

// The covariance in the picture, by the projection's linear approximation at the splat's centre.
fn project_covariance(axes: mat3x3f, centre: vec3f) -> mat2x2f {
    var covariance = mat2x2f(BLUR, 0.0, 0.0, BLUR);
    for (var i = 0; i < 3; i++) {
        let axis = vec4f(axes[i], 0.0) * camera.view;
        let projected = camera.focal_length / centre.z * (axis.xy - centre.xy * axis.z / centre.z);
        covariance += mat2x2f(projected * projected.x, projected * projected.y);
    }
    return covariance;
}

@compute @workgroup_size(GROUP_SIZE)
fn cull(@builtin(global_invocation_id) invocation: vec3u) {
    let id = invocation.x;
    if id >= arrayLength(&splats) { return; }
    let splat = splats[id];
    let centre = vec4f(splat.centre, 1.0) * camera.view;
    if centre.z < NEAR || unpack4x8unorm(splat.colour).a == 0.0 { return; }

    let position = camera.focal_length * centre.xy / centre.z;
    if any(abs(position) > FARTHEST_OFF_CENTRE * camera.image_size) { return; }
    let covariance = project_covariance(splat.axes, centre);
    let reach = EXTENT * sqrt(vec2f(covariance[0].x, covariance[1].y));
    if any(abs(position) - reach > camera.image_size / 2.0) { return; }

    // The Cholesky factor maps the unit circle to the ellipse.
    let first = covariance[0] * inverseSqrt(covariance[0].x);
    let second = vec2f(0.0, sqrt(max(covariance[1].y - first.y * first.y, 0.0)));
    let to_clip = 2.0 / camera.image_size;
    sprites[id] = Sprite(position * to_clip, mat2x2f(first * to_clip, second * to_clip), splat.colour);

    let slot = atomicAdd(&draw.instance_count, 1u);
    depths[slot] = centre.z;
    ids[slot] = id;
}
