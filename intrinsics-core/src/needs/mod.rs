//! What a call to an intrinsic needs: features, a cpu, and immediates in range.
#![allow(unused_variables, missing_docs)]

use intrinsics_db::Values;

use crate::Target;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shortfall {
    pub features: Vec<String>,
    pub cpus: Vec<String>,
    pub ptx: Option<u32>,
}

impl Capabilities {
    pub fn new(target: &Target, llvm: u32, cpu: Option<&str>, settings: &[(&str, bool)]) -> Self {
        Self {}
    }
    pub fn with<'a>(&self, features: impl IntoIterator<Item = &'a str>) -> Self {
        Self {}
    }
    pub fn has(&self, feature: &str) -> bool {
        false
    }
    pub fn shortfall(&self, link_name: &str) -> Option<Shortfall> {
        None
    }
    pub fn blocks_inlining(&self, callee: &Self) -> Vec<String> {
        Vec::new()
    }
}

pub fn needed_features(link_name: &str, target: &Target, llvm: u32) -> Option<Vec<String>> {
    None
}

pub fn immediate_values(link_name: &str, llvm: u32, param: usize) -> Option<Values> {
    None
}

pub fn is_known_feature(arch: &str, llvm: u32, name: &str) -> bool {
    true
}
