//! A 64x64 block of atoms, and the bitmasks derived from their materials.
//!
//! Writes take a *stencil*: a slice of row masks that selects atoms in consecutive columns,
//! starting at the local column `first_column`.

use std::ops::Range;
use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

use super::bitplane::{Bitplane, ColumnMasks, EMPTY_MASKS, iter_set_bits, union_masks};
use super::chunk_index::{CHUNK_LEN, to_local};
use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::edit::EditFilter;
use crate::terrain::material::{Layer, MaterialFlags, MaterialId, Materials, TerrainMaterial};

/// The number of material ids in a `u64`. Painting writes one such word at a time, without branches.
const ATOMS_PER_WORD: usize = size_of::<u64>();
const WORDS_PER_COLUMN: usize = CHUNK_LEN / ATOMS_PER_WORD;

/// The materials of one column of a chunk, from the top row down.
type AtomColumn = [MaterialId; CHUNK_LEN];

/// The materials of a chunk, indexed by `[column][row]` to match its bitmasks.
pub(crate) type AtomGrid = [AtomColumn; CHUNK_LEN];

/// The materials of 64x64 atoms, and the bitmasks that casts and collision maps read.
#[derive(Clone)]
pub(crate) struct Chunk {
    /// The blocking atoms, indexed by [`Layer`].
    planes: [Bitplane; 2],
    /// The atoms that are not air.
    filled_masks: ColumnMasks,
    /// The indestructible atoms, or `None` if the chunk has never had one.
    indestructible_masks: Option<Box<ColumnMasks>>,
    /// The atoms that have each flag, by flag index, or `None` if no atom has ever had a flag.
    flag_masks: Option<Box<[ColumnMasks; MaterialFlags::COUNT]>>,
    /// An entry is valid only where `filled_masks` is set, so that carving writes only bitmasks.
    material_ids: AtomGrid,
    /// The hash of the atoms, computed on first use and cleared by each write.
    content_hash: OnceLock<u64>,
}

impl Chunk {
    pub fn new(atoms: &AtomGrid, materials: &Materials) -> Self {
        let select_atoms = |predicate: fn(&TerrainMaterial) -> bool| {
            build_material_masks(atoms, materials, predicate)
        };
        let solid_masks = select_atoms(|material| material.blocks_bodies);
        let opaque_masks = select_atoms(|material| material.blocks_sight);
        let indestructible_masks = select_atoms(|material| material.indestructible);
        let has_flags = select_atoms(|material| !material.flags().is_empty()) != EMPTY_MASKS;
        let build_flag_masks = |flag_index| {
            let flag = MaterialFlags::from_index(flag_index);
            build_material_masks(atoms, materials, |material| material.flags().contains(flag))
        };
        Self {
            planes: [Bitplane::new(solid_masks), Bitplane::new(opaque_masks)],
            filled_masks: build_id_masks(atoms, |material_id| material_id != MaterialId::AIR),
            indestructible_masks: (indestructible_masks != EMPTY_MASKS)
                .then(|| Box::new(indestructible_masks)),
            flag_masks: has_flags.then(|| Box::new(std::array::from_fn(build_flag_masks))),
            material_ids: *atoms,
            content_hash: OnceLock::new(),
        }
    }

    /// Returns the union of the flags of all atoms.
    pub fn compute_flags(&self) -> MaterialFlags {
        let mut flags = MaterialFlags::empty();
        if let Some(flag_masks) = &self.flag_masks {
            for (flag_index, masks) in flag_masks.iter().enumerate() {
                flags.set(MaterialFlags::from_index(flag_index), *masks != EMPTY_MASKS);
            }
        }
        flags
    }

    /// Returns whether flag masks are allocated. If they are not, no atom has a flag.
    #[inline]
    pub fn has_flag_masks(&self) -> bool {
        self.flag_masks.is_some()
    }

    /// Returns the atoms that have the single flag `flag`.
    #[inline]
    pub fn get_flag_masks(&self, flag: MaterialFlags) -> &ColumnMasks {
        self.flag_masks.as_ref().map_or(&EMPTY_MASKS, |flag_masks| &flag_masks[flag.to_index()])
    }

    #[inline]
    pub fn plane(&self, layer: Layer) -> &Bitplane {
        &self.planes[layer as usize]
    }

    pub fn material_at(&self, atom: Point) -> MaterialId {
        let column = to_local(atom.x);
        let row = to_local(atom.y);
        let is_filled = self.filled_masks[column] >> row & 1 != 0;
        if is_filled { self.material_ids[column][row] } else { MaterialId::AIR }
    }

    /// Returns a copy of the atoms in which every entry is valid.
    pub fn to_atom_grid(&self) -> AtomGrid {
        let mut atoms = self.material_ids;
        let air_masks = self.filled_masks.map(|filled_rows| !filled_rows);
        write_material_ids(&mut atoms, &air_masks, MaterialId::AIR);
        atoms
    }

    pub fn content_hash(&self) -> u64 {
        *self.content_hash.get_or_init(|| hash_atom_grid(&self.to_atom_grid()))
    }

    /// Removes from `stencil` the atoms whose material does not pass `filter`.
    pub fn filter_stencil(
        &self,
        first_column: usize,
        stencil: &mut [u64],
        filter: EditFilter,
        materials: &Materials,
    ) {
        // The common filter has a bitmask of its own, so it needs no material lookups.
        if filter == EditFilter::Destructible {
            if let Some(masks) = &self.indestructible_masks {
                for (row_mask, indestructible_rows) in
                    stencil.iter_mut().zip(&masks[first_column..])
                {
                    *row_mask &= !indestructible_rows;
                }
            }
            return;
        }

        for (column, row_mask) in (first_column as Atoms..).zip(stencil) {
            let mut allowed_rows = 0;
            for row in iter_set_bits(*row_mask) {
                let material_id = self.material_at(Point::new(column, row as Atoms));
                if filter.allows(materials.get(material_id)) {
                    allowed_rows |= 1 << row;
                }
            }
            *row_mask = allowed_rows;
        }
    }

    /// Returns whether [`Self::paint_stencil`] with these arguments would change any atom.
    pub fn would_paint_change(
        &self,
        first_column: usize,
        stencil: &[u64],
        material_id: MaterialId,
    ) -> bool {
        let mut mask_pairs = stencil.iter().zip(&self.filled_masks[first_column..]);
        if material_id == MaterialId::AIR {
            return mask_pairs.any(|(row_mask, filled_rows)| row_mask & filled_rows != 0);
        }
        let covers_air = mask_pairs.any(|(row_mask, filled_rows)| row_mask & !filled_rows != 0);
        if covers_air {
            return true;
        }

        for word_index in compute_word_range(stencil) {
            for (&row_mask, column) in stencil.iter().zip(&self.material_ids[first_column..]) {
                let old_word = column.as_chunks().0[word_index];
                if blend_word(old_word, material_id, row_mask, word_index) != old_word {
                    return true;
                }
            }
        }
        false
    }

    /// Sets the atoms of `stencil` to `material_id`, whose properties are `material`.
    pub fn paint_stencil(
        &mut self,
        first_column: usize,
        stencil: &[u64],
        material_id: MaterialId,
        material: &TerrainMaterial,
    ) {
        debug_assert!(first_column + stencil.len() <= CHUNK_LEN, "the stencil exceeds the chunk");
        let is_filled = material_id != MaterialId::AIR;
        if is_filled {
            write_material_ids(&mut self.material_ids[first_column..], stencil, material_id);
        }
        write_bits(&mut self.filled_masks[first_column..], stencil, is_filled);
        self.set_blocking(first_column, stencil, material.blocks_bodies, material.blocks_sight);

        if material.indestructible || self.indestructible_masks.is_some() {
            let masks = self.indestructible_masks.get_or_insert_with(|| Box::new(EMPTY_MASKS));
            write_bits(&mut masks[first_column..], stencil, material.indestructible);
        }

        let flags = material.flags();
        if !flags.is_empty() || self.flag_masks.is_some() {
            let flag_masks = self
                .flag_masks
                .get_or_insert_with(|| Box::new([EMPTY_MASKS; MaterialFlags::COUNT]));
            for (flag_index, masks) in flag_masks.iter_mut().enumerate() {
                let has_flag = flags.contains(MaterialFlags::from_index(flag_index));
                write_bits(&mut masks[first_column..], stencil, has_flag);
            }
        }
        self.content_hash.take();
    }

    /// Sets the layers that the atoms of `stencil` block, without changing their material.
    #[inline]
    pub fn set_blocking(
        &mut self,
        first_column: usize,
        stencil: &[u64],
        blocks_bodies: bool,
        blocks_sight: bool,
    ) {
        for (plane, is_blocking) in self.planes.iter_mut().zip([blocks_bodies, blocks_sight]) {
            write_bits(&mut plane.columns[first_column..], stencil, is_blocking);
            plane.update_unions(first_column..first_column + stencil.len());
        }
    }
}

/// Creates the atoms of the chunk that covers `chunk_rect`, calling `material_at` in row-major order.
pub(crate) fn create_atom_grid(
    chunk_rect: AtomRect,
    mut material_at: impl FnMut(Point) -> MaterialId,
) -> AtomGrid {
    let mut atoms = [[MaterialId::AIR; CHUNK_LEN]; CHUNK_LEN];
    for (y, row) in (chunk_rect.top..).zip(0..CHUNK_LEN) {
        for (x, column) in (chunk_rect.left..).zip(&mut atoms) {
            column[row] = material_at(Point::new(x, y));
        }
    }
    atoms
}

pub(crate) fn hash_atom_grid(atoms: &AtomGrid) -> u64 {
    let bytes = atoms.map(|column| column.map(|material_id| material_id.0));
    xxh3_64(bytes.as_flattened())
}

/// Returns masks of the atoms whose material satisfies `predicate`.
pub(crate) fn build_material_masks(
    atoms: &AtomGrid,
    materials: &Materials,
    predicate: impl Fn(&TerrainMaterial) -> bool,
) -> ColumnMasks {
    let matches_by_id: [bool; Materials::ID_COUNT] =
        std::array::from_fn(|index| predicate(materials.get(MaterialId(index as u8))));
    build_id_masks(atoms, |material_id| matches_by_id[usize::from(material_id.0)])
}

/// Returns masks of the atoms whose material id satisfies `predicate`.
fn build_id_masks(atoms: &AtomGrid, predicate: impl Fn(MaterialId) -> bool) -> ColumnMasks {
    atoms.each_ref().map(|column| {
        column.iter().rfold(0, |mask, &material_id| mask << 1 | u64::from(predicate(material_id)))
    })
}

/// Sets the bits of `masks` that `stencil` selects to `value`.
#[inline]
fn write_bits(masks: &mut [u64], stencil: &[u64], value: bool) {
    let fill = if value { u64::MAX } else { 0 };
    for (mask, selected_rows) in masks.iter_mut().zip(stencil) {
        *mask = (*mask & !selected_rows) | (fill & selected_rows);
    }
}

/// Sets the atoms of `columns` that `stencil` selects to `material_id`.
#[inline]
fn write_material_ids(columns: &mut [AtomColumn], stencil: &[u64], material_id: MaterialId) {
    for word_index in compute_word_range(stencil) {
        for (&row_mask, column) in stencil.iter().zip(&mut *columns) {
            let word = &mut column.as_chunks_mut().0[word_index];
            *word = blend_word(*word, material_id, row_mask, word_index);
        }
    }
}

/// Returns the range of word indices within a column that covers every row of `stencil`.
#[inline]
fn compute_word_range(stencil: &[u64]) -> Range<usize> {
    let selected_rows = union_masks(stencil);
    let first_word = selected_rows.trailing_zeros() as usize / ATOMS_PER_WORD;
    let end_word = WORDS_PER_COLUMN - selected_rows.leading_zeros() as usize / ATOMS_PER_WORD;
    first_word..end_word
}

/// Returns `word`, which is at `word_index` in its column, with the atoms that `row_mask` selects
/// set to `material_id`.
#[inline(always)]
fn blend_word(
    word: [MaterialId; ATOMS_PER_WORD],
    material_id: MaterialId,
    row_mask: u64,
    word_index: usize,
) -> [MaterialId; ATOMS_PER_WORD] {
    /// Expands each bit of the index to a byte: bit `n` set gives `0xff` in byte `n`.
    static BYTE_MASKS: [u64; 1 << ATOMS_PER_WORD] = {
        let mut byte_masks = [0; 1 << ATOMS_PER_WORD];
        let mut bits = 1;
        while bits < byte_masks.len() {
            let lowest_byte = if bits % 2 == 1 { 0xff } else { 0 };
            byte_masks[bits] = byte_masks[bits / 2] << u8::BITS | lowest_byte;
            bits += 1;
        }
        byte_masks
    };
    let selected_rows = (row_mask >> (ATOMS_PER_WORD * word_index)) as u8;
    let byte_mask = BYTE_MASKS[usize::from(selected_rows)];
    let old_bytes = u64::from_le_bytes(word.map(|old_id| old_id.0));
    let new_bytes = u64::from_le_bytes([material_id.0; ATOMS_PER_WORD]);
    ((old_bytes & !byte_mask) | (new_bytes & byte_mask)).to_le_bytes().map(MaterialId)
}
