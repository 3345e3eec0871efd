//! Keys as applications make them, each from a small model of the application.

mod rendering;
mod spatial;
mod tables;

use super::draw::{KeySource, normal, zipf};
use crate::{Destination, KeyType, Payload, SortDesc};
use half::bf16;
use rendering::*;
use spatial::*;
use tables::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Application {
    /// View depths of splats: a dense object, and a quarter of them in a long-tailed background.
    Depths,
    /// Those depths, rounded to half floats and widened again.
    HalfDepths,
    /// Those depths, as 16-bit steps from the near plane to the far one.
    QuantizedDepths,
    /// Those depths, with infinity for the splats that are out of view.
    CulledDepths,
    /// Those depths in last frame's order, after the camera has circled the object a little.
    LastFrameDepths,
    /// For each screen tile that a splat covers, the tile's number above the depth's bits.
    TilesAndDepths,
    /// Those tiles alone.
    Tiles,
    /// Distances from the camera to the particles of a fountain.
    Particles,
    /// Grid cells of fluid particles, in last step's order.
    GridCells,
    /// Morton codes of points on a surface, with 10 bits for each axis.
    Morton30,
    /// The same with 21 bits for each axis.
    Morton63,
    /// Edges of a power-law graph: the source vertex above the target.
    Edges,
    /// The tokens of a text, in a vocabulary that lists frequent ones first.
    Tokens,
    /// The experts that a language model's router chose, some more often than others.
    Experts,
    /// Log-normal prices, rounded to cents.
    Prices,
    /// The times of a day's events, in nanoseconds since 1970. They come in bursts of very different sizes.
    Timestamps,
    /// The depths of splats as 20-bit steps.
    FineDepths,
    /// The depths of splats as 16-bit keys, of which only the order is wanted.
    DrawOrder,
    /// The depths of splats from the middle of the scene, of both signs.
    SignedDepths,
    /// Those depths as integers, in units of 1/4,096.
    FixedPointDepths,
    /// The render state of each draw call, above its depth. A few states are common.
    DrawCalls,
    /// The columns of a banded sparse matrix in the order of its rows, which a transposition sorts.
    BandedColumns,
    /// Hashed grid cells of fluid particles, in no order.
    HashedCells,
    /// Morton codes of what each pixel sees, many to a code.
    PixelCodes,
    /// A recommender's scores from 0 to 1, as bfloat16. Most are small.
    Scores,
}

const VOCABULARY: u64 = 128_256;

impl Application {
    pub const ALL: [Self; 25] = [
        Self::Depths,
        Self::HalfDepths,
        Self::QuantizedDepths,
        Self::CulledDepths,
        Self::LastFrameDepths,
        Self::TilesAndDepths,
        Self::Tiles,
        Self::Particles,
        Self::GridCells,
        Self::Morton30,
        Self::Morton63,
        Self::Edges,
        Self::Tokens,
        Self::Experts,
        Self::Prices,
        Self::Timestamps,
        Self::FineDepths,
        Self::DrawOrder,
        Self::SignedDepths,
        Self::FixedPointDepths,
        Self::DrawCalls,
        Self::BandedColumns,
        Self::HashedCells,
        Self::PixelCodes,
        Self::Scores,
    ];

    /// The sort that the application asks for. No key has a bit set outside its range.
    pub fn desc(self, len: u32) -> SortDesc {
        use KeyType::{Bf16, F32, I32, U16, U32, U64};
        let (key_type, bits, payload) = match self {
            Self::Depths | Self::HalfDepths | Self::CulledDepths | Self::Particles => (F32, 32, Payload::Indices),
            Self::Prices | Self::SignedDepths => (F32, 32, Payload::Indices),
            Self::QuantizedDepths => (U32, 16, Payload::Indices),
            Self::LastFrameDepths => (F32, 32, Payload::Values32),
            Self::TilesAndDepths => (U64, 32 + TILE_BITS, Payload::Values32),
            Self::Tiles => (U32, TILE_BITS, Payload::Values32),
            Self::GridCells => (U32, grid_bits(len.into()), Payload::Values32),
            Self::Morton30 => (U32, 30, Payload::Values32),
            Self::Morton63 => (U64, 63, Payload::Values32),
            Self::Edges => (U64, 2 * VERTEX_BITS, Payload::None),
            Self::Tokens => (U32, VOCABULARY.ilog2() + 1, Payload::Indices),
            Self::Experts => (U32, 8, Payload::Indices),
            Self::Timestamps | Self::DrawCalls => (U64, 64, Payload::Values32),
            Self::FineDepths => (U32, 20, Payload::Indices),
            Self::DrawOrder => (U16, 16, Payload::Indices),
            Self::FixedPointDepths => (I32, 32, Payload::Indices),
            Self::BandedColumns => (U32, column_bits(len.into()), Payload::Values32),
            Self::HashedCells => (U32, table_bits(len.into()), Payload::Values32),
            Self::PixelCodes => (U32, 24, Payload::Values32),
            Self::Scores => (Bf16, 16, Payload::Indices),
        };
        let destination = if self == Self::DrawOrder { Destination::PayloadOnly } else { Destination::InPlace };
        SortDesc::new(len, key_type).with_bits(0..bits).with_payload(payload).with_destination(destination)
    }

    pub(super) fn source(self, len: u64, seed: u64) -> KeySource {
        match self {
            Self::Depths => Box::new(|_, rng| float(splat(rng)[2])),
            Self::HalfDepths => Box::new(|_, rng| rounded_to_half(float(splat(rng)[2]))),
            Self::QuantizedDepths | Self::DrawOrder => Box::new(|_, rng| quantized_depth(16, rng)),
            Self::CulledDepths => Box::new(|_, rng| {
                // The camera has turned aside, so that the view's left edge cuts through the object.
                let [x, _, z] = splat(rng);
                float(if x / z < -0.04 { f32::INFINITY } else { z })
            }),
            Self::LastFrameDepths => {
                let depths = depths_in_last_frames_order(len, seed);
                Box::new(move |position, _| float(depths[position as usize][1]))
            }
            Self::TilesAndDepths => Box::new(move |position, _| tile_and_depth(position, seed)),
            Self::Tiles => Box::new(move |position, _| tile_and_depth(position, seed) >> 32),
            Self::Particles => Box::new(|_, rng| float(fountain_distance(rng))),
            Self::GridCells => Box::new(move |position, rng| grid_cell(position, len, rng)),
            Self::Morton30 => Box::new(|_, rng| morton_code(surface_point(rng), 10)),
            Self::Morton63 => Box::new(|_, rng| morton_code(surface_point(rng), 21)),
            Self::Edges => Box::new(|_, rng| edge(rng)),
            Self::Tokens => Box::new(|_, rng| zipf(VOCABULARY, rng)),
            // An odd factor scatters the popular experts among the others.
            Self::Experts => Box::new(|_, rng| (rng.f32().powf(1.5) * 256.0) as u64 * 167 % 256),
            Self::Prices => Box::new(|_, rng| float((3000.0 * (1.2 * normal(rng)).exp()).round() / 100.0)),
            Self::Timestamps => Box::new(move |_, rng| timestamp(seed, rng)),
            Self::FineDepths => Box::new(|_, rng| quantized_depth(20, rng)),
            Self::SignedDepths => Box::new(|_, rng| float(signed_depth(rng))),
            Self::FixedPointDepths => Box::new(|_, rng| (signed_depth(rng) * 4096.0) as i64 as u64),
            Self::DrawCalls => Box::new(move |_, rng| draw_call(seed, rng)),
            Self::BandedColumns => Box::new(move |position, _| banded_column(position, len)),
            Self::HashedCells => Box::new(move |_, rng| hashed_cell(len, rng)),
            Self::PixelCodes => Box::new(move |position, _| pixel_code(position, len)),
            Self::Scores => Box::new(|_, rng| {
                let logit = 1.5 * normal(rng) - 3.0;
                bf16::from_f32(1.0 / (1.0 + (-logit).exp())).to_bits().into()
            }),
        }
    }
}

fn float(value: f32) -> u64 {
    value.to_bits().into()
}
