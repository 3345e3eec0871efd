#version 450
// Measures how subgroups really run, in one workgroup. Without subgroup operations it reports 0 lanes.
#include "io/work.glsl"

shared uint fewest_lanes;
shared uint sound_invocations;
// Who claims each position of subgroup id x width + lane.
shared uint claimant[VKS_GROUP_SIZE];

#ifdef VKS_NATIVE_SUBGROUPS
// Whether subgroups are full, VKS_LANES wide, and exchange data between the lanes that they say they do.
bool subgroupIsSound(uint position) {
    uint lane = gl_SubgroupInvocationID;
    uint mirrored = subgroupShuffle(position, (VKS_LANES - 1 - lane) % VKS_LANES);
    uint rank = subgroupBallotExclusiveBitCount(subgroupBallot(true));
    uint voters = subgroupBallotBitCount(subgroupBallot(true));
    uint first = subgroupBroadcast(position, 0);
    return gl_SubgroupSize == VKS_LANES && gl_NumSubgroups * VKS_LANES == VKS_GROUP_SIZE && voters == VKS_LANES
        && rank == lane && mirrored == (position ^ (VKS_LANES - 1)) && first == position - lane;
}
#endif

void main() {
    if (gl_LocalInvocationIndex == 0) {
        fewest_lanes = VKS_ALL_ONES;
        sound_invocations = 0;
    }
    barrier();
#ifdef VKS_NATIVE_SUBGROUPS
    uint position = gl_SubgroupID * VKS_LANES + gl_SubgroupInvocationID;
    atomicMin(fewest_lanes, subgroupBallotBitCount(subgroupBallot(true)));
    bool sound = subgroupIsSound(position) && position < VKS_GROUP_SIZE;
    atomicExchange(claimant[position % VKS_GROUP_SIZE], gl_LocalInvocationIndex);
    barrier();
    if (sound && claimant[position % VKS_GROUP_SIZE] == gl_LocalInvocationIndex) atomicAdd(sound_invocations, 1);
#else
    atomicMin(fewest_lanes, 0);
#endif
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        WORK(PROBE_LANES) = fewest_lanes;
        WORK(PROBE_VERDICT) = sound_invocations == VKS_GROUP_SIZE ? PROBE_SOUND : 0;
    }
}
