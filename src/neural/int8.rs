//! Rounds a model's weight matrices to small integers as it is loaded, which makes it run over half as fast again.
//!
//! The result is not kept on disk, so that the files of every release serve as they are. `export_graphs.py` lists
//! the matrices, and writes a graph that expects them in the layout that [`quantise`] gives.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use serde::Deserialize;

/// The name by which a graph refers to the rounded weights. rten takes only one that ends in `.data`.
pub const LOCATION: &str = "int8.data";

/// Seven bits and not eight: on x86 without VNNI, pairs of products are added in 16 bits, and would overflow.
const LARGEST: f32 = 63.0;
/// So many rows are read and turned at a time, which keeps the work within the CPU's cache.
const STRIP: usize = 32;

/// One linear layer's weights in the data file, as f32, with a row for each output.
#[derive(Deserialize)]
pub struct Matrix {
    offset: u64,
    rows: usize,
    columns: usize,
}

/// For each matrix in turn: every row's scale as f32, and then the transposed matrix as i8.
///
/// The file is read and not mapped, so that its floats never count as this process's memory.
pub fn quantise(mut file: &File, matrices: &[Matrix]) -> io::Result<Vec<u8>> {
    let size = |matrix: &Matrix| matrix.rows * (size_of::<f32>() + matrix.columns);
    let mut output = vec![0; matrices.iter().map(size).sum()];
    let mut start = 0;
    for matrix in matrices {
        file.seek(SeekFrom::Start(matrix.offset))?;
        quantise_one(&mut file, matrix, &mut output[start..start + size(matrix)])?;
        start += size(matrix);
    }
    Ok(output)
}

fn quantise_one(source: &mut impl Read, matrix: &Matrix, output: &mut [u8]) -> io::Result<()> {
    let Matrix { rows, columns, .. } = *matrix;
    let (scales, transposed) = output.split_at_mut(rows * size_of::<f32>());
    let (scales, _) = scales.as_chunks_mut::<4>();
    let mut bytes = vec![0; STRIP * columns * size_of::<f32>()];
    let mut rounded = vec![0; STRIP * columns];
    for first in (0..rows).step_by(STRIP) {
        let count = STRIP.min(rows - first);
        let bytes = &mut bytes[..count * columns * size_of::<f32>()];
        source.read_exact(bytes)?;
        let (floats, _) = bytes.as_chunks::<4>();
        for (row, weights) in floats.chunks(columns).enumerate() {
            scales[first + row] = round_row(weights, &mut rounded[row * columns..][..columns]).to_le_bytes();
        }
        for column in 0..columns {
            for (row, place) in transposed[column * rows + first..][..count].iter_mut().enumerate() {
                *place = rounded[row * columns + column];
            }
        }
    }
    Ok(())
}

/// Gives the scale: a rounded weight times it is about the weight.
fn round_row(weights: &[[u8; 4]], rounded: &mut [u8]) -> f32 {
    // Without their signs, floats are in the same order as their bits, and integers are compared much faster.
    let magnitudes = weights.iter().map(|bytes| i32::from_le_bytes(*bytes) & i32::MAX);
    let scale = f32::from_bits(magnitudes.max().unwrap_or(0).cast_unsigned()).max(1e-9) / LARGEST;
    // Adding this rounds a small float to the nearest integer, and leaves that in its lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    for (bytes, place) in weights.iter().zip(rounded) {
        *place = (f32::from_le_bytes(*bytes) / scale + ROUNDER).to_bits() as u8;
    }
    scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_weight_comes_back_to_within_half_a_step() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (rows, columns) = (random.usize(1..80), random.usize(1..40));
            let mut weights: Vec<f32> = (0..rows * columns).map(|_| random.f32() * 6.0 - 3.0).collect();
            weights[..columns].fill(0.0);
            let bytes: Vec<u8> = weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
            let mut output = vec![0; rows * (4 + columns)];
            quantise_one(&mut bytes.as_slice(), &Matrix { offset: 0, rows, columns }, &mut output).unwrap();
            let (scales, transposed) = output.split_at(rows * 4);
            for (place, weight) in weights.iter().enumerate() {
                let (row, column) = (place / columns, place % columns);
                let scale = f32::from_le_bytes(scales.as_chunks().0[row]);
                let rounded = f32::from(transposed[column * rows + row].cast_signed());
                assert!(rounded.abs() <= LARGEST && (rounded * scale - weight).abs() <= scale * 0.501);
            }
        }
    }
}
