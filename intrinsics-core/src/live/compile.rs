//! Having a libLLVM compile IR.

use super::Live;
use super::worker::Response;
use crate::oracle::Answer;

/// What LLVM generates code for. The names are LLVM's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    /// The target triple.
    pub triple: String,
    /// The processor.
    pub cpu: String,
    /// Such as `+avx2,-fma`.
    pub features: String,
}

/// What IR is compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The same IR, once it is verified.
    Bitcode,
    /// Assembly text.
    Assembly,
    /// An object file.
    Object,
}

impl Live {
    /// The text of a module of IR or bitcode after AutoUpgrade, and the verifier's complaints. The
    /// inner error is the parser's.
    pub fn read_module(&self, input: &[u8]) -> Answer<Result<(String, String), String>> {
        let text = |field: &Vec<u8>| String::from_utf8_lossy(field).into_owned();
        let (mut worker, request) = (self.worker(), ["parse".as_bytes(), input]);
        let mut response = worker.ask(&request)?;
        // To upgrade debug information, LLVM verifies the module, and ends the process on any fault.
        if matches!(response, Response::Crashed(_)) {
            worker.ask(&["keep debug info"])?;
            response = worker.ask(&request)?;
        }
        Ok(match response {
            Response::Answered(fields) => Ok((
                fields.iter().skip(1).map(text).collect(),
                fields.iter().take(1).map(text).collect(),
            )),
            Response::Refused(reason) | Response::Crashed(reason) => Err(reason),
        })
    }

    /// Verifies and compiles a module, without optimising it. The inner error is LLVM's own.
    pub fn compile(
        &self,
        ir: &str,
        machine: &Machine,
        output: Output,
    ) -> Answer<Result<Vec<u8>, String>> {
        self.generate("compile", ir, machine, output)
    }

    /// Like [`Live::compile`] for code, but a failure is cheap and its reason may be vague.
    #[doc(hidden)]
    pub fn try_compile(
        &self,
        ir: &str,
        machine: &Machine,
        output: Output,
    ) -> Answer<Result<Vec<u8>, String>> {
        self.generate("try", ir, machine, output)
    }

    /// The module after LLVM's inliner.
    #[doc(hidden)]
    pub fn inline(&self, ir: &str, machine: &Machine) -> Answer<Result<String, String>> {
        let Machine { triple, cpu, features } = machine;
        Ok(self.ask(&["inline", ir, triple, cpu, features])?.map(|fields| fields.concat()))
    }

    fn generate(
        &self,
        request: &str,
        ir: &str,
        machine: &Machine,
        output: Output,
    ) -> Answer<Result<Vec<u8>, String>> {
        let format = match output {
            Output::Bitcode => "bc",
            Output::Assembly => "asm",
            Output::Object => "obj",
        };
        let Machine { triple, cpu, features } = machine;
        Ok(match self.worker().ask(&[request, ir, triple, cpu, features, format])? {
            Response::Answered(fields) => Ok(fields.concat()),
            Response::Refused(reason) | Response::Crashed(reason) => Err(reason),
        })
    }
}
