//! The damage that hazardous materials deal to a body.

use crate::base::AtomRect;
use crate::terrain::material::{Layer, MaterialFlags};
use crate::terrain::state::Terrain;

impl Terrain {
    /// Returns the highest damage, in health per second, among the atoms inside `body_rect` and the
    /// solid atoms directly below it. Returns 0 if none of them is a hazard.
    pub fn compute_hazard_damage(&self, body_rect: AtomRect) -> i32 {
        let contact_area = AtomRect { bottom: body_rect.bottom.saturating_add(1), ..body_rect };
        self.iter_flagged_atoms(contact_area, MaterialFlags::HAZARD)
            .filter(|&atom| body_rect.contains(atom) || self.blocks(atom, Layer::Bodies))
            .map(|atom| self.materials().get(self.material_at(atom)).harm)
            .max()
            .unwrap_or(0)
    }
}
