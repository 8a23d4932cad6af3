//! How the linker sees a global.

keywords! {
    /// Which definition of a name wins, and who may see it.
    Linkage {
        #[default] External = "external",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
        ExternWeak = "extern_weak",
        Common = "common",
    }
}

impl Linkage {
    /// Whether only this module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

keywords! {
    /// Visibility outside the linked image, numbered as in bitcode.
    Visibility {
        #[default] Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    /// Import from or export to a Windows DLL, numbered as in bitcode.
    DllStorage {
        #[default] None = "",
        Import = "dllimport",
        Export = "dllexport",
    }
}

keywords! {
    /// The model of thread-local storage, numbered as in bitcode.
    ThreadLocal {
        #[default] No = "",
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

/// A global's linkage and what goes with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// Which definition wins.
    pub linkage: Linkage,
    /// Who sees it outside the linked image.
    pub visibility: Visibility,
    /// Whether it crosses a DLL's border.
    pub dll_storage: DllStorage,
    /// Whether each thread has its own.
    pub thread_local: ThreadLocal,
}

impl Binding {
    #[inline]
    pub(super) fn word(self) -> u32 {
        u32::from_le_bytes([
            self.linkage as u8,
            self.visibility as u8,
            self.dll_storage as u8,
            self.thread_local as u8,
        ])
    }
}
