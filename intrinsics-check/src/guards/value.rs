//! What a register or a piece of memory may hold, on each processor.

use std::rc::Rc;

use super::fleet::Fleet;
use super::processors::Processors;

/// A value keeps no more constants than this for one processor.
const MOST_CONSTANTS: usize = 8;

/// An integer below this may be a `bool` or the tag of an enum.
const FLAGS_END: u128 = 16;

/// A function, a variable, a slot of the stack, or all that one call of the allocator gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ObjectId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Address {
    pub(super) object: ObjectId,
    pub(super) offset: u32,
    /// If it is false, the address is anywhere from `offset` to the object's end.
    pub(super) is_exact: bool,
}

/// One thing that a value may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Atom {
    Integer(u128),
    Address(Address),
    /// `undef`, `poison`, or memory that nothing has written. A correct program doesn't branch on it.
    Undefined,
    /// No value, but a mark: a test has told this processor from its twin on the way here. That may no
    /// longer show in the other atoms, once they are merged with those of other calls or times.
    Tested,
    /// Any integer, or the address of an object that has escaped.
    Unknown(Source),
}

/// Where an unknown value is from. A later one is likelier to hold the result of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Source {
    /// It has nothing to do with the processor.
    Input,
    /// It was read from memory that is not followed.
    Memory,
    /// It is one byte of such memory, as a `bool` or an enum would be.
    Byte,
    /// It depends on the processor, in a way that is not known.
    Processor,
}

/// Each atom with the processors on which the value may be that. A processor with no atom has not
/// computed the value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Value {
    #[default]
    Nothing,
    Uniform(Atom),
    /// Sorted by atom, and with no empty set.
    Mixed(Rc<[(Atom, Processors)]>),
}

impl Address {
    pub(super) fn of(object: ObjectId) -> Self {
        Self { object, offset: 0, is_exact: true }
    }

    /// The address that is so many bytes further on.
    pub(super) fn moved(self, bytes: i128) -> Self {
        match u32::try_from(i128::from(self.offset).saturating_add(bytes)) {
            Ok(offset) if self.is_exact => Self { offset, ..self },
            _ => self.spread(bytes >= 0),
        }
    }

    /// The address after a move by an unknown distance.
    pub(super) fn spread(self, goes_up: bool) -> Self {
        Self { offset: if goes_up { self.offset } else { 0 }, is_exact: false, ..self }
    }
}

impl Atom {
    pub(super) const INPUT: Self = Self::Unknown(Source::Input);

    pub(super) fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    pub(super) fn is_flag(self) -> bool {
        matches!(self, Self::Integer(..FLAGS_END))
    }

    pub(super) fn is_constant(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Address(_))
    }
}

impl FromIterator<(Atom, Processors)> for Value {
    fn from_iter<I: IntoIterator<Item = (Atom, Processors)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries.into_iter().filter(|(_, set)| !set.is_empty()));
        entries.sort_unstable_by_key(|(atom, _)| *atom);
        entries.dedup_by(|(atom, set), (kept, all)| {
            if atom == kept {
                *all |= *set;
            }
            atom == kept
        });
        match entries[..] {
            [] => Self::Nothing,
            [(atom, set)] if set.is_all() => Self::Uniform(atom),
            _ => Self::Mixed(entries.into()),
        }
    }
}

impl Value {
    pub(super) fn of(atom: Atom, set: Processors) -> Self {
        Self::Uniform(atom).on(set)
    }

    pub(super) fn entries(&self) -> impl DoubleEndedIterator<Item = (Atom, Processors)> + Clone {
        let count = match self {
            Self::Nothing => 0,
            Self::Uniform(_) => 1,
            Self::Mixed(entries) => entries.len(),
        };
        (0..count).map(move |index| match self {
            Self::Mixed(entries) => entries[index],
            Self::Uniform(atom) => (*atom, Processors::ALL),
            Self::Nothing => unreachable!("it has no entries"),
        })
    }

    pub(super) fn addresses(&self) -> impl Iterator<Item = (Address, Processors)> {
        self.entries().filter_map(|entry| match entry {
            (Atom::Address(address), set) => Some((address, set)),
            _ => None,
        })
    }

    /// The processors on which it may be an atom that `counts`.
    pub(super) fn where_it_is(&self, counts: impl Fn(Atom) -> bool) -> Processors {
        let counted = self.entries().filter(|(atom, _)| counts(*atom));
        counted.fold(Processors::NONE, |all, (_, set)| all | set)
    }

    /// The processors that have computed it.
    pub(super) fn support(&self) -> Processors {
        self.where_it_is(|atom| atom != Atom::Tested)
    }

    /// The value on some processors only.
    pub(super) fn on(&self, kept: Processors) -> Self {
        if kept.is_all() || (self.where_it_is(|_| true) - kept).is_empty() {
            return self.clone();
        }
        self.entries().map(|(atom, set)| (atom, set & kept)).collect()
    }

    /// The value with each atom changed, or left out.
    pub(super) fn map(&self, change: impl Fn(Atom) -> Option<Atom>) -> Self {
        match self {
            Self::Uniform(atom) => change(*atom).map_or(Self::Nothing, Self::Uniform),
            _ => self.entries().filter_map(|(atom, set)| Some((change(atom)?, set))).collect(),
        }
    }

    pub(super) fn filter(&self, keeps: impl Fn(Atom) -> bool) -> Self {
        if self.entries().all(|(atom, _)| keeps(atom)) {
            return self.clone();
        }
        self.map(|atom| keeps(atom).then_some(atom))
    }

    /// What may be either value.
    pub(super) fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Nothing, one) | (one, Self::Nothing) => one.clone(),
            _ if self == other => self.clone(),
            _ => self.entries().chain(other.entries()).collect(),
        }
    }

    /// The value with a mark where it is a flag that tells a processor, of those `among`, from its twin.
    pub(super) fn marked(&self, among: Processors, fleet: &Fleet) -> Self {
        if !matches!(self, Self::Mixed(entries) if entries.iter().any(|(atom, _)| atom.is_flag())) {
            return self.clone();
        }
        let flags = self.filter(|atom| atom.is_flag() || atom.is_unknown());
        self.or(&Self::of(Atom::Tested, flags.varying(among, fleet)))
    }

    /// The same value in fewer atoms. Where it is unknown, it has one source and no integers, of which
    /// only a mark is left where they told a processor from its twin.
    pub(super) fn simplified(&self, fleet: &Fleet) -> Self {
        let unknown = self.where_it_is(Atom::is_unknown);
        if unknown.is_empty() || self.entries().nth(1).is_none() {
            return self.clone();
        }
        let told = self.filter(|atom| matches!(atom, Atom::Integer(_))).varying(unknown, fleet);
        let mut covered = Processors::NONE;
        let kept = self.entries().rev().map(|(atom, set)| match atom {
            Atom::Unknown(_) => (atom, covered.add(set)),
            Atom::Integer(_) | Atom::Undefined => (atom, set - unknown),
            Atom::Address(_) | Atom::Tested => (atom, set),
        });
        kept.chain([(Atom::Tested, told)]).collect()
    }

    /// Its likeliest source, if on all of `live` it is only unknown data.
    pub(super) fn as_data(&self, live: Processors) -> Option<Source> {
        let (mut likeliest, mut rest) = (Source::Input, live);
        for (atom, set) in self.entries().filter(|(_, set)| !(*set & live).is_empty()) {
            match atom {
                Atom::Unknown(source) if source != Source::Processor => likeliest = source,
                _ => return None,
            }
            rest = rest - set;
        }
        rest.is_empty().then_some(likeliest)
    }

    /// The processors on which it may be more than one constant.
    pub(super) fn with_several_constants(&self) -> Processors {
        let (mut with_one, mut with_several) = (Processors::NONE, Processors::NONE);
        for (_, set) in self.entries().filter(|(atom, _)| atom.is_constant()) {
            with_several |= with_one & set;
            with_one |= set;
        }
        with_several
    }

    /// What it may be that `other` may not.
    pub(super) fn without(&self, other: &Self) -> Self {
        match other {
            Self::Nothing => self.clone(),
            _ if self == other => Self::Nothing,
            _ => self.entries().map(|(atom, set)| (atom, set - other.set_of(atom))).collect(),
        }
    }

    pub(super) fn set_of(&self, atom: Atom) -> Processors {
        match self {
            Self::Uniform(own) if *own == atom => Processors::ALL,
            Self::Mixed(entries) => {
                let found = entries.binary_search_by_key(&atom, |(own, _)| *own);
                found.map_or(Processors::NONE, |index| entries[index].1)
            }
            _ => Processors::NONE,
        }
    }

    /// The part of `new` for which this value has no room.
    pub(super) fn overflow(&self, new: &Self) -> Self {
        let entries = self.entries().chain(new.entries()).filter(|(atom, _)| atom.is_constant());
        if entries.clone().count() <= MOST_CONSTANTS {
            return Self::Nothing;
        }
        // Entry n has the processors with more than n constants.
        let mut with_more = [Processors::NONE; MOST_CONSTANTS];
        let mut overflow = Vec::new();
        for (atom, set) in entries {
            overflow.push((atom, set & with_more[MOST_CONSTANTS - 1]));
            for count in (1..MOST_CONSTANTS).rev() {
                with_more[count] |= with_more[count - 1] & set;
            }
            with_more[0] |= set;
        }
        overflow.into_iter().collect()
    }

    /// The processors, of those `among`, on which it differs from what it is on their twins. One whose
    /// twin is not among them counts if the value differs anywhere.
    pub(super) fn varying(&self, among: Processors, fleet: &Fleet) -> Processors {
        let mut varying = Processors::NONE;
        for set in self.entries().map(|(_, set)| set & among) {
            if set != among && !set.is_empty() {
                varying |= set ^ fleet.with_twin_in(set);
                varying |= among - fleet.with_twin_in(among);
            }
        }
        varying & among
    }

    /// The result of an unknown operation on it, which depends on the processor where it does.
    pub(super) fn blurred(&self, fleet: &Fleet) -> Self {
        let unknown = self.map(|atom| Some(if atom.is_constant() { Atom::INPUT } else { atom }));
        unknown.or(&Self::of(Atom::Unknown(Source::Processor), self.telling(fleet)))
    }

    /// The processors about which its constants tell something.
    pub(super) fn telling(&self, fleet: &Fleet) -> Processors {
        match self {
            Self::Mixed(entries) if entries.len() > 1 => {
                self.filter(Atom::is_constant).varying(self.support(), fleet)
            }
            _ => Processors::NONE,
        }
    }
}
