//! Why a set of tables was not made, and what would let it be.

use super::{Fault, Store, StoreError, TableFile};

pub(super) enum Setback {
    /// These files must be built first, and this is what showed it.
    Faulty(Vec<(TableFile, Fault)>, StoreError),
    Store(StoreError),
}

impl Setback {
    /// If a file is faulty, looks at each of `files`, so that one repair is enough.
    pub fn among(self, files: impl IntoIterator<Item = TableFile>, store: &Store) -> Setback {
        let Setback::Store(error @ StoreError::Faulty { .. }) = self else { return self };
        let fault = |file| Some(store.fault(file).transpose()?.map(|fault| (file, fault)));
        match files.into_iter().filter_map(fault).collect() {
            Ok(faulty) => Setback::Faulty(faulty, error),
            Err(error) => Setback::Store(error),
        }
    }
}

impl From<StoreError> for Setback {
    fn from(error: StoreError) -> Setback {
        Setback::Store(error)
    }
}
