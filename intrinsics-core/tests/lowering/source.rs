//! Writes the crate that declares and calls an intrinsic for each type.

use intrinsics_core::toolchain::Toolchain;
use intrinsics_core::{EnumRepr, Lanes, Pointee, Repr, RustSignature, RustType, Target, Type};

const PRELUDE: &str = include_str!("prelude.rs.in");

/// Newer compilers refuse unknown names, but take any signature and suffix on an overloaded one.
pub(crate) const LINK_PREFIX: &str = "llvm.is.constant.case";

/// A crate that calls intrinsic number `n` with the signature `cases[n]`.
pub(crate) fn write(cases: &[RustSignature], target: &Target, caller_attribute: &str) -> String {
    let mut source = Source::default();
    let (mut callers, rustc) = (String::new(), Toolchain::from_environment().unwrap().version);
    for (index, case) in cases.iter().enumerate() {
        // Under any ABI but Rust's, 1.95 refuses a vector for which the target has no registers.
        let abi = match case.result.lower(target) {
            Ok(Type::Value(value)) if matches!(value.lanes, Lanes::Fixed(_)) => "Rust",
            _ => rustc.intrinsic_abi(),
        };
        let (mut params, mut arguments) = (String::new(), String::new());
        for (position, ty) in case.params.iter().enumerate() {
            params += &format!("p{position}: {},", source.spell(ty));
            arguments += &format!("p{position},");
        }
        let signature = format!("({params}) -> {}", source.spell(&case.result));
        callers += &format!(
            "{caller_attribute} #[no_mangle] pub unsafe fn case{index}{signature} {{
                extern {abi:?} {{ #[link_name = \"{LINK_PREFIX}{index}\"] fn callee{signature}; }}
                callee({arguments})
            }}\n"
        );
    }
    let gate =
        rustc.intrinsic_abi_gate().map(|it| format!("#![feature({it})]")).unwrap_or_default();
    format!("{gate}{PRELUDE}{}{callers}", source.definitions)
}

#[derive(Default)]
struct Source {
    definitions: String,
}

impl Source {
    fn spell(&mut self, ty: &RustType) -> String {
        match ty {
            RustType::Int(int) => lowercase(int),
            RustType::Float(float) => lowercase(float),
            RustType::Bool | RustType::Char => lowercase(ty),
            RustType::Never => "!".into(),
            RustType::FnPointer => "fn()".into(),
            RustType::PhantomData => "PhantomData<u64>".into(),
            RustType::Option(inner) => format!("Option<{}>", self.spell(inner)),
            RustType::MaybeUninit(inner) => format!("MaybeUninit<{}>", self.spell(inner)),
            RustType::UnsafeCell(inner) => format!("UnsafeCell<{}>", self.spell(inner)),
            RustType::Tuple(fields) => format!("({})", self.list(fields)),
            RustType::Array { element, length } => format!("[{}; {length}]", self.spell(element)),
            RustType::Pointer { pointee, nullable } => {
                let pointee = match pointee {
                    Pointee::Thin => "u8",
                    Pointee::Slice => "[u8]",
                    Pointee::Dyn => "dyn Object",
                    other => panic!("{other:?} has no spelling"),
                };
                format!("{} {pointee}", if *nullable { "*const" } else { "&'static" })
            }
            RustType::NonZero(int) => {
                let head = "#[repr(transparent)] #[rustc_layout_scalar_valid_range_start(1)]";
                self.tuple_struct(head, &[(*int).into()])
            }
            RustType::Struct { fields, repr } if repr.maybe_unsized => {
                let (last, others) = fields.split_last().unwrap();
                let (last, others) = (self.spell(last), self.list(others));
                let name = self.fresh_name();
                self.definitions += &format!(
                    "{} pub struct {name}<T: ?Sized>({others} T);
                    impl<T: Copy> Copy for {name}<T> {{}}\n",
                    attribute(repr)
                );
                format!("{name}<{last}>")
            }
            RustType::Struct { fields, repr } => self.tuple_struct(&attribute(repr), fields),
            RustType::Union { fields, repr } => {
                let field = |(index, ty)| format!("f{index}: {},", self.spell(ty));
                let fields: String = fields.iter().enumerate().map(field).collect();
                self.define(&attribute(repr), "union", &format!("{{ {fields} }}"))
            }
            RustType::Simd { element, lanes, packed } => {
                let head = if *packed { "#[repr(simd, packed)]" } else { "#[repr(simd)]" };
                self.tuple_struct(head, &[RustType::array((**element).clone(), *lanes)])
            }
            RustType::Scalable { element, lanes } => {
                let head = format!("#[rustc_scalable_vector({lanes})]");
                self.tuple_struct(&head, &[(**element).clone()])
            }
            RustType::ScalableTuple(vectors) => {
                let fields = format!("{},", self.spell(&vectors[0])).repeat(vectors.len());
                self.define("#[rustc_scalable_vector]", "struct", &format!("({fields});"))
            }
            RustType::Enum { discriminants, repr } => {
                let head = match repr {
                    EnumRepr::Rust => String::new(),
                    EnumRepr::C => "#[repr(C)]".into(),
                    EnumRepr::Int(int) => format!("#[repr({})]", lowercase(int)),
                    other => panic!("{other:?} has no spelling"),
                };
                let variant = |(index, value)| format!("V{index} = {value},");
                let variants: String = discriminants.iter().enumerate().map(variant).collect();
                self.define(&head, "enum", &format!("{{ {variants} }}"))
            }
            _ => panic!("no spelling for {ty:?}"),
        }
    }

    fn list(&mut self, types: &[RustType]) -> String {
        types.iter().map(|ty| self.spell(ty) + ",").collect()
    }

    fn tuple_struct(&mut self, attributes: &str, fields: &[RustType]) -> String {
        let fields = self.list(fields);
        self.define(attributes, "struct", &format!("({fields});"))
    }

    fn define(&mut self, attributes: &str, keyword: &str, body: &str) -> String {
        let name = self.fresh_name();
        self.definitions += &format!("{attributes} pub {keyword} {name} {body} copy!({name});\n");
        name
    }

    fn fresh_name(&self) -> String {
        format!("T{}", self.definitions.len())
    }
}

fn attribute(repr: &Repr) -> String {
    let kind = format!("{:?}", repr.kind).replace("Transparent", "transparent");
    let packed = repr.packed.map(|n| format!(", packed({n})")).unwrap_or_default();
    let align = repr.align.map(|n| format!(", align({n})")).unwrap_or_default();
    format!("#[repr({kind}{packed}{align})]")
}

fn lowercase(name: &impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}
