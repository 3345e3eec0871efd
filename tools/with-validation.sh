#!/usr/bin/env bash
# Runs a program that makes its own Vulkan instance under the validation layer, with synchronization checks.
# Fails on any message, and if the layer did not load.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

within_commands=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
across_commands=VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT
# A log file also catches the messages that a program's own messenger would swallow.
cat >"$folder/vk_layer_settings.txt" <<SETTINGS
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = $folder/log
khronos_validation.report_flags = error,warn
khronos_validation.enables = $within_commands,$across_commands
khronos_validation.syncval_shader_accesses_heuristic = true
SETTINGS
status=0
VK_LAYER_SETTINGS_PATH=$folder/vk_layer_settings.txt VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "$@" || status=$?

# Newer layers obey "enables", which older ones need, but warn of it as VALIDATION-SETTINGS.
if [[ ! -e $folder/log ]]; then
    echo "The validation layer did not load for: $*" >&2
    exit 1
elif grep MessageID "$folder/log" | grep -v VALIDATION-SETTINGS >/dev/null; then
    cat "$folder/log" >&2
    exit 1
fi
exit "$status"
