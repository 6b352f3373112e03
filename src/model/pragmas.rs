//! Follows pragmas through a unit, to know what is in force at each brace.

use rustc_hash::FxHashMap;

use super::{Coverage, Rule, RuleFamily};
use crate::abi::{Abi, Brace, RecordRules};
use crate::ctype::{Align, ByteOrder, Location, Name, PackAction, PackArgument, Pragma, PragmaKind};

/// The greatest value that `#pragma pack` can be given.
const GREATEST_PACK: u64 = 16;

/// A cap on members' alignment, and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pack {
    /// The cap.
    pub align: Align,
    /// The pragma that set it, or none if it is the target's default.
    pub set_at: Option<Location>,
}

/// What the pragmas so far have put in force.
#[derive(Clone, Copy, Debug)]
pub(super) struct InForce {
    pub pack: Option<Pack>,
    pub family: RuleFamily,
    pub byte_order: ByteOrder,
}

impl InForce {
    pub fn initial(abi: &Abi) -> Self {
        Self {
            pack: abi.default_pack.map(|align| Pack { align, set_at: None }),
            family: RuleFamily::of(abi.record_rules == RecordRules::MsStruct, abi),
            byte_order: abi.byte_order,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pragmas {
    in_force: InForce,
    /// How many `{` are not closed yet.
    depth: usize,
    /// What was in force at those of them that a pragma has followed.
    opened_under: Vec<InForce>,
    /// The values that `push` saved, each with its label.
    stack: Vec<(Option<Name>, Option<Pack>)>,
    /// How often each label is on the stack, so that a pop of an unknown one need not search it.
    labels: FxHashMap<Name, usize>,
}

/// A well-formed `#pragma pack`.
struct Request<'a> {
    label: Option<&'a Name>,
    value: Option<u64>,
}

impl Pragmas {
    pub fn new(abi: &Abi) -> Self {
        Self {
            in_force: InForce::initial(abi),
            depth: 0,
            opened_under: Vec::new(),
            stack: Vec::new(),
            labels: FxHashMap::default(),
        }
    }

    pub fn reset(&mut self, abi: &Abi) {
        self.in_force = InForce::initial(abi);
        self.depth = 0;
        self.opened_under.clear();
        self.stack.clear();
        self.labels.clear();
    }

    pub fn open_record(&mut self) {
        self.depth += 1;
    }

    /// What applies to the record that ends here. Each kind of pragma is read at one of its braces.
    pub fn close_record(&mut self, abi: &Abi) -> InForce {
        self.depth = self.depth.saturating_sub(1);
        let close = self.in_force;
        match (self.opened_under.len() > self.depth).then(|| self.opened_under.pop()).flatten() {
            None => close,
            Some(open) if abi.pack_read_at == Brace::Open => InForce { byte_order: close.byte_order, ..open },
            Some(open) => InForce { family: open.family, ..close },
        }
    }

    #[inline(never)]
    pub fn apply(&mut self, pragma: &Pragma, abi: &Abi, coverage: &mut Coverage) {
        self.opened_under.resize(self.depth, self.in_force);
        match &pragma.kind {
            PragmaKind::MsStruct(on) => {
                self.in_force.family =
                    RuleFamily::of((*on && abi.pragma_ms_struct) || abi.record_rules == RecordRules::MsStruct, abi)
            }
            PragmaKind::StorageOrder(order) => {
                self.in_force.byte_order = order.filter(|_| abi.storage_order).unwrap_or(abi.byte_order)
            }
            PragmaKind::Pack(action, arguments) => match request(*action, arguments, abi) {
                Some(request) => self.pack(*action, &request, pragma.location, abi, coverage),
                None => coverage.note(Rule::PackIgnored),
            },
        }
    }

    fn pack(&mut self, action: PackAction, request: &Request, location: Location, abi: &Abi, coverage: &mut Coverage) {
        let default = InForce::initial(abi).pack;
        match action {
            PackAction::Set => self.in_force.pack = default,
            PackAction::Push => {
                request.label.into_iter().for_each(|label| *self.labels.entry(label.clone()).or_default() += 1);
                self.stack.push((request.label.cloned(), self.in_force.pack));
            }
            PackAction::Pop => self.pop(request.label, abi, coverage),
        }
        if let Some(value) = request.value {
            self.in_force.pack = match Align::from_bytes(value) {
                None if abi.pack_zero_unpacks => None,
                // corpus: pack-above-limit
                Some(align) if align <= abi.pack_limit => Some(Pack { align, set_at: Some(location) }),
                _ => default,
            };
        }
    }

    /// Restores the value from before the last push, or the last one with `label` (corpus: pack-label).
    fn pop(&mut self, label: Option<&Name>, abi: &Abi, coverage: &mut Coverage) {
        let wanted = label.filter(|&label| self.labels.get(label).is_some_and(|&count| count > 0));
        coverage.note_if(wanted.is_some(), Rule::PackLabelFound);
        if label != wanted && !abi.pack_pops_unknown_label {
            return;
        }
        coverage.note_if(!self.stack.is_empty(), Rule::PackPopped);
        while let Some((popped, saved)) = self.stack.pop() {
            self.in_force.pack = saved;
            popped.as_ref().and_then(|label| self.labels.get_mut(label)).into_iter().for_each(|count| *count -= 1);
            if wanted.is_none() || wanted == popped.as_ref() {
                break;
            }
        }
    }
}

/// What a `#pragma pack` asks for, or none if the compiler ignores all of it (corpus: pack-malformed).
fn request<'a>(action: PackAction, arguments: &'a [PackArgument], abi: &Abi) -> Option<Request<'a>> {
    let mut request = Request { label: None, value: None };
    for argument in arguments {
        match argument {
            PackArgument::Number(value) => request.value.replace(*value).is_none().then_some(())?,
            PackArgument::Macro(_, value) if abi.pack_expands_macros => {
                request.value.replace(*value).is_none().then_some(())?;
            }
            PackArgument::Label(name) | PackArgument::Macro(name, _) => {
                let in_place = action != PackAction::Set && (request.value.is_none() || abi.pack_label_may_follow);
                (in_place && request.label.replace(name).is_none()).then_some(())?;
            }
        }
    }
    let valid = request.value.is_none_or(|value| {
        (value == 0 || value.is_power_of_two())
            && value <= GREATEST_PACK
            && (action != PackAction::Pop || abi.pack_pop_takes_value)
    });
    (valid && !abi.pack_everything).then_some(request)
}
