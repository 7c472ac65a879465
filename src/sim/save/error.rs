//! The error from restoring a snapshot.

use crate::terrain::MissingMaterialError;

/// The reason why a [`Snapshot`](crate::sim::Snapshot) cannot be restored into a simulation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotMismatchError {
    /// The world has no [installed](crate::sim::install) simulation.
    #[error("the world has no simulation to restore the snapshot into")]
    NoSimulation,
    /// A living actor, or one that is still due to spawn, has a kind that the simulation lacks.
    #[error("the kind `{kind}` of the actor `{actor}` is no longer defined")]
    MissingKind {
        /// The name of the kind.
        kind: String,
        /// The name of the actor.
        actor: String,
    },
    /// The terrain or a pending edit has a material that the simulation's terrain does not define.
    #[error(transparent)]
    MissingMaterial(#[from] MissingMaterialError),
    /// The snapshot has format 1, which stores only a hash of the names, and the simulation's
    /// definitions differ too much to recover them.
    #[error(
        "the snapshot has format 1, which stores no names, and its kinds, weapons and token types \
         cannot be recovered from this simulation's: restore it with the definitions that it was \
         saved with, and save it again"
    )]
    UnknownNames,
}
