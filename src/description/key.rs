//! The parameters of the order-preserving key transform.

use super::options::{FloatOrder, KeyType, KeyWord, Order, Payload};
use super::sort::SortDesc;
use crate::shader::abi::{
    KEY_DESCENDING, KEY_IN_SECOND_WORD, KEY_IS_F16, KEY_NAN_FIRST, KEY_NUMPY_ORDER, KeyParams, flag,
};

const SIGN: u32 = 1 << 31;

pub(crate) fn key_params(desc: &SortDesc) -> KeyParams {
    let key_type = desc.key_type();
    let direction = if desc.order() == Order::Descending { u32::MAX } else { 0 };
    let sign = if key_type.is_unsigned() { 0 } else { SIGN };
    let bits = desc.bits();
    let mask = ((1u128 << bits.end) - (1u128 << bits.start)) << (64 - key_type.bits());
    KeyParams {
        negative_flip: flag(key_type.is_float(), !SIGN),
        flip_high: direction ^ sign,
        mask_low: mask as u32,
        mask_high: (mask >> 32) as u32,
        flags: direction & KEY_DESCENDING
            | flag(key_type == KeyType::F16, KEY_IS_F16)
            | flag(desc.uses_numpy_order(), KEY_NUMPY_ORDER)
            | direction & flag(desc.float_order() == FloatOrder::PyTorch, KEY_NAN_FIRST)
            | flag(desc.payload() == Payload::Record(KeyWord::Second), KEY_IN_SECOND_WORD),
    }
}
