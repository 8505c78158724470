// Prints a back end's features and processors, which LLVM's C API does not give.
// The arguments are triples of one back end.

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/TargetParser.h"

#include <cstdio>

using namespace llvm;

static MCSubtargetInfo *subtarget(const char *name) {
  std::string error;
  Triple triple(Triple::normalize(name));
  return TargetRegistry::lookupTarget(triple, error)->createMCSubtargetInfo(triple, "", "");
}

int main(int count, char **triples) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  const MCSubtargetInfo *first = subtarget(triples[1]);
  auto row = [&](const char *kind, const char *name, const FeatureBitset &bits) {
    printf("\n%s %s", kind, name);
    for (auto &feature : first->getAllProcessorFeatures())
      if (bits[feature.Value])
        printf(" %s", feature.Key);
  };
  for (auto &feature : first->getAllProcessorFeatures())
    row("feature", feature.Key, feature.Implies.getAsBitset());
  for (auto &cpu : first->getAllProcessorDescriptions()) {
    row("cpu", cpu.Key, cpu.Implies.getAsBitset());
    // clang judges AMD's builtins by a list of its own, which may be the more generous.
    StringMap<bool> listed;
    if (first->getTargetTriple().isAMDGCN() && StringRef(cpu.Key).starts_with("gfx"))
      AMDGPU::fillAMDGPUFeatureMap(cpu.Key, first->getTargetTriple(), listed);
    for (auto &feature : listed)
      if (feature.second)
        printf(" %s", feature.first().str().c_str());
  }
  for (int index = 1; index < count; index++)
    row("triple", triples[index], subtarget(triples[index])->getFeatureBits());
}
