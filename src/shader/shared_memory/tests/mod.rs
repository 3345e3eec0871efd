mod undefined;

use super::{Formula, SOURCES, formula};
use crate::shader::PLACES;
use std::fs;
use std::process::Command;
use undefined::check_constants;

/// A module with the specialization constants `%a` and `%b`, and these declarations after them.
fn module(declarations: &str) -> Vec<u8> {
    let text = format!(
        "OpDecorate %a SpecId 0
         OpDecorate %b SpecId 1
         %bool = OpTypeBool
         %uint = OpTypeInt 32 0
         %0 = OpConstant %uint 0
         %1 = OpConstant %uint 1
         %a = OpSpecConstant %uint 1
         %b = OpSpecConstant %uint 7
         {declarations}"
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("text"), text).unwrap();
    let status = Command::new("spirv-as").args(["text", "-o", "module"]).current_dir(&folder).status();
    assert!(status.expect("`make setup` installs spirv-as").success());
    fs::read(folder.path().join("module")).unwrap()
}

fn formula(declarations: &str) -> Result<Formula, String> {
    Formula::parse(&module(declarations))
}

fn variable(name: &str, storage: &str, declaration: &str) -> String {
    format!(
        "%{name}_type = {declaration}
         %{name}_pointer = OpTypePointer {storage} %{name}_type
         %{name} = OpVariable %{name}_pointer {storage}\n"
    )
}

/// The length of an array of words, where `declarations` define it as `%length`.
fn length(declarations: &str, constants: [u32; 2]) -> u32 {
    let array = variable("array", "Workgroup", "OpTypeArray %uint %length");
    formula(&format!("{declarations}\n{array}")).unwrap().bytes(&constants) / 4
}

#[test]
fn every_module_has_a_formula() {
    let mut with_shared_memory = 0;
    for (source, place) in SOURCES.iter().zip(&PLACES) {
        for native in [false, true] {
            let formula =
                Formula::parse(place.spirv(native)).unwrap_or_else(|error| panic!("{}: {error}", source.name));
            with_shared_memory += usize::from(formula.bytes(&[]) > 0);
        }
    }
    assert!(with_shared_memory > 0);
}

#[test]
fn lengths_follow_arithmetic() {
    let minus = u32::wrapping_neg;
    for (operation, constants, expected) in [
        ("IAdd %a %b", [29, 3], 32),
        ("ISub %a %b", [29, 3], 26),
        ("IMul %a %b", [29, 3], 87),
        ("UDiv %a %b", [29, 3], 9),
        ("UDiv %a %b", [29, 0], 0),
        ("SDiv %a %b", [minus(29), minus(3)], 9),
        ("UMod %a %b", [29, 3], 2),
        ("SMod %a %b", [29, 3], 2),
        ("SNegate %a", [minus(29), 0], 29),
        ("Not %a", [!29, 0], 29),
        ("ShiftLeftLogical %a %b", [29, 3], 232),
        ("ShiftRightLogical %a %b", [1 << 31, 30], 2),
        ("ShiftRightArithmetic %a %b", [29, 3], 3),
        ("BitwiseOr %a %b", [29, 3], 31),
        ("BitwiseXor %a %b", [29, 3], 30),
        ("BitwiseAnd %a %b", [29, 3], 1),
    ] {
        assert_eq!(
            length(&format!("%length = OpSpecConstantOp %uint {operation}"), constants),
            expected,
            "{operation}"
        );
    }
}

#[test]
fn lengths_follow_conditions() {
    let inputs = [[0, 0], [0, 1], [1, 1], [u32::MAX, 0]];
    for (condition, expected) in [
        ("IEqual %a %b", [1, 0, 1, 0]),
        ("INotEqual %a %b", [0, 1, 0, 1]),
        ("UGreaterThan %a %b", [0, 0, 0, 1]),
        ("UGreaterThanEqual %a %b", [1, 0, 1, 1]),
        ("ULessThan %a %b", [0, 1, 0, 0]),
        ("ULessThanEqual %a %b", [1, 1, 1, 0]),
        ("SGreaterThan %b %a", [0, 1, 0, 1]),
        ("SGreaterThanEqual %a %b", [1, 0, 1, 0]),
        ("SLessThan %a %b", [0, 1, 0, 1]),
        ("SLessThanEqual %b %a", [1, 0, 1, 0]),
        ("LogicalAnd %has_a %has_b", [0, 0, 1, 0]),
        ("LogicalOr %has_a %has_b", [0, 1, 1, 1]),
        ("LogicalEqual %has_a %has_b", [1, 0, 1, 0]),
        ("LogicalNotEqual %has_a %has_b", [0, 1, 0, 1]),
        ("LogicalNot %has_a", [1, 1, 0, 0]),
    ] {
        let declarations = format!(
            "%has_a = OpSpecConstantOp %bool INotEqual %a %0
             %has_b = OpSpecConstantOp %bool INotEqual %b %0
             %condition = OpSpecConstantOp %bool {condition}
             %length = OpSpecConstantOp %uint Select %condition %1 %0"
        );
        assert_eq!(inputs.map(|constants| length(&declarations, constants)), expected, "{condition}");
    }
}

#[test]
fn a_length_may_be_a_side_of_the_workgroup() {
    let declarations = "%uvec3 = OpTypeVector %uint 3
                        %size = OpSpecConstantComposite %uvec3 %a %b %1
                        %length = OpSpecConstantOp %uint CompositeExtract %size 1";
    assert_eq!(length(declarations, [64, 2]), 2);
}

#[test]
fn shared_variables_add_up_with_their_padding() {
    let declarations = [
        "%uvec2 = OpTypeVector %uint 2\n%uvec3 = OpTypeVector %uint 3\n%pair = OpTypeStruct %uvec2 %bool\n".into(),
        variable("words", "Workgroup", "OpTypeArray %uint %a"),
        variable("private", "Private", "OpTypeArray %uint %a"),
        variable("triples", "Workgroup", "OpTypeArray %uvec3 %b"),
        variable("pairs", "Workgroup", "OpTypeArray %pair %a"),
    ];
    let formula = formula(&declarations.concat()).unwrap();
    assert_eq!(formula.bytes(&[5, 2]), 20 + 12 + 2 * 16 + 5 * 16);
    assert_eq!(formula.bytes(&[]), 4 + 12 + 7 * 16 + 16);
    assert_eq!(formula.bytes(&[1 << 30, 2]), u32::MAX);
}

#[test]
fn what_is_not_handled_matters_only_in_shared_memory() {
    let matrix = |storage| {
        let column = "%float = OpTypeFloat 32\n%vec2 = OpTypeVector %float 2\n";
        formula(&format!("{column}{}", variable("matrix", storage, "OpTypeMatrix %vec2 2")))
    };
    assert!(matrix("Workgroup").is_err());
    assert_eq!(matrix("Private").unwrap().bytes(&[]), 0);
}

#[test]
fn every_module_is_defined_at_its_default_constants() {
    let variants = SOURCES.iter().zip(&PLACES).flat_map(|module| [(module, false), (module, true)]);
    let faults = variants.filter_map(|((source, place), native)| {
        Some(format!("{}: {}", source.file_name(native), check_constants(place.spirv(native), &[]).err()?))
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn undefined_constants_are_found() {
    let check = |length: &str, constants: &[u32]| {
        let declarations = format!(
            "%ratio = OpSpecConstantOp %uint UDiv %a %b
             %length = OpSpecConstantOp %uint {length}
             %array = OpTypeArray %uint %length"
        );
        check_constants(&module(&declarations), constants)
    };
    for (length, cause) in [
        ("UDiv %b %ratio", "divides 7 by zero"),
        ("IMul %b %ratio", "a length of 0"),
        ("ISub %ratio %1", "a length of 4294967295"),
    ] {
        assert!(check(length, &[]).unwrap_err().contains(cause), "{length}");
        assert_eq!(check(length, &[14, 7]), Ok(()));
    }
}
