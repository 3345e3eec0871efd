#version 450
// Scans the counts of one digit value, with an invocation for each batch.
#include "digit.glsl"
#include "lib/scan.glsl"

VKS_SHARED_MEMORY(VKS_SCAN_WORDS)

void main() {
    uint digit = workgroupIndex(), batch = vksInvocation();
    if (digit >= digitValues()) return;
    bool is_used = batch < batchCount();
    uint count = is_used ? WORK(batchEntry(digit, batch)) : 0;
    uint before = vksExclusiveAdd(0, count, VKS_GROUP_SIZE);
    if (is_used) WORK(batchEntry(digit, batch)) = before;
    if (batch == VKS_GROUP_SIZE - 1) WORK(totalEntry(digit)) = before + count;
}
