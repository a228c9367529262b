//! Work that may change the conditions under which it is done.

/// Does the work again for as long as it changes them. A run may show that its program needs the
/// real clock, and then all that was played on ours proves nothing.
pub fn until_steady<C: PartialEq, T>(conditions: impl Fn() -> C, mut work: impl FnMut() -> T) -> T {
    loop {
        let (before, result) = (conditions(), work());
        if conditions() == before {
            return result;
        }
    }
}
