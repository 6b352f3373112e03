//! Two layouts to their first difference. It does not matter whether the model or a compiler gave either.

use crate::ctype::{Layout, Span};

/// What differs first between two layouts of one record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// The member with this index. It comes before the others, since they usually follow from it.
    Member(usize),
    /// `sizeof`
    Size,
    /// `_Alignof`
    Align,
    /// The alignment as a member.
    MemberAlign,
}

/// Whether two spans are the same bits. A size that only one source tells is not compared.
pub fn same_span(a: Span, b: Span) -> bool {
    a.offset == b.offset && a.reversed == b.reversed && a.size.zip(b.size).is_none_or(|(a, b)| a == b)
}

/// The first difference between two layouts of one record.
pub fn first_difference(a: &Layout, b: &Layout) -> Option<Difference> {
    let moved = a.members.iter().zip(&b.members).position(|(&a, &b)| !same_span(a, b));
    let missing = (a.members.len() != b.members.len()).then(|| a.members.len().min(b.members.len()));
    (moved.or(missing).map(Difference::Member))
        .or((a.size != b.size).then_some(Difference::Size))
        .or((a.align != b.align).then_some(Difference::Align))
        .or((a.member_align != b.member_align).then_some(Difference::MemberAlign))
}

/// Whether two sources agree on all the records of a case.
pub fn agree(a: &[Layout], b: &[Layout]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| first_difference(a, b).is_none())
}
