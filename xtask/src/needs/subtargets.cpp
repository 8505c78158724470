// Prints a back end's features and processors, which LLVM's C API does not give.
// The arguments are triples of one back end.

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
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
  // A processor's tuning may imply features that others have as their own, as Oryon's does `fullfp16`.
  FeatureBitset of_hardware;
  for (auto &cpu : first->getAllProcessorDescriptions())
    of_hardware |= cpu.Implies.getAsBitset();
  auto features_of = [&](const SubtargetSubTypeKV &cpu) {
    FeatureBitset tuned;
    for (auto &feature : first->getAllProcessorFeatures())
      if (cpu.TuneImplies.getAsBitset()[feature.Value])
        tuned |= feature.Implies.getAsBitset();
    return cpu.Implies.getAsBitset() | (tuned & of_hardware);
  };
  // AArch64 has further names for some processors, such as `apple-m1`.
  SmallVector<StringRef> names;
  if (first->getTargetTriple().isAArch64())
    AArch64::fillValidCPUArchList(names);
  for (auto &cpu : first->getAllProcessorDescriptions()) {
    for (StringRef name : names)
      if (name != cpu.Key && AArch64::resolveCPUAlias(name) == cpu.Key)
        row("cpu", name.str().c_str(), features_of(cpu));
    row("cpu", cpu.Key, features_of(cpu));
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
