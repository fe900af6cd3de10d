//! The notations' small pictures, as paths around the origin that are about 20 wide.

pub const MESSAGE: &str = "M-9-6.5H9V6.5H-9ZM-9-6.5L0 1L9-6.5";
pub const TIMER: &str = "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0M2-6.5L0 0H5M0-10v2M0 10v-2M-10 0h2M10 0h-2";
pub const SIGNAL: &str = "M0-10L9 6H-9Z";
pub const ERROR: &str = "M-8 8L-3.5-8L3 1.5L8-8L3.5 8L-3-1Z";
pub const ESCALATION: &str = "M0-10L7 8L0 2L-7 8Z";
pub const COMPENSATION: &str = "M-10 0L-1-6V6ZM-1 0L8-6V6Z";
pub const CONDITION: &str = "M-7-9H7V9H-7ZM-4-5H4M-4-1.7H4M-4 1.7H4M-4 5H4";
pub const LINK: &str = "M-8-3H2V-8L9 0L2 8V3H-8Z";
pub const CANCEL: &str = "M-8-5L-5-8L0-3L5-8L8-5L3 0L8 5L5 8L0 3L-5 8L-8 5L-3 0Z";
pub const DISC: &str = "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0";
pub const PENTAGON: &str = "M0-9L8.6-2.8L5.3 7.3H-5.3L-8.6-2.8Z";
pub const PLUS: &str = "M-3-9H3V-3H9V3H3V9H-3V3H-9V-3H-3Z";

pub const EXCLUSIVE: &str = "M-7-7L7 7M7-7L-7 7";
pub const PARALLEL: &str = "M-10 0H10M0-10V10";
pub const COMPLEX: &str = "M-10 0H10M0-10V10M-7-7L7 7M7-7L-7 7";
pub const EVENT_BASED: &str = "M-14 0a14 14 0 1 0 28 0a14 14 0 1 0-28 0M-11 0a11 11 0 1 0 22 0a11 11 0 1 0-22 0\
                               M0-7L6.7-2.2L4.1 5.7H-4.1L-6.7-2.2Z";

pub const USER: &str = "M-4-4.5a4 4 0 1 0 8 0a4 4 0 1 0-8 0M-8 9V7a5 5 0 0 1 5-5H3a5 5 0 0 1 5 5V9Z";
pub const GEAR: &str = "M-2-9H2L2.6-6.3L4.2-5.4L6.8-6.2L8.8-2.8L6.8-.9V.9L8.8 2.8L6.8 6.2\
                        L4.2 5.4L2.6 6.3L2 9H-2L-2.6 6.3L-4.2 5.4L-6.8 6.2L-8.8 2.8L-6.8 .9\
                        V-.9L-8.8-2.8L-6.8-6.2L-4.2-5.4L-2.6-6.3ZM-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0";
pub const SCRIPT: &str = "M-4-9H8C0-4 12 4 4 9H-8C0 4-12-4-4-9ZM-3.5-4.5H2M-2.5 0H3M-2 4.5H3.5";
pub const TABLE: &str = "M-9-7H9V7H-9ZM-9-3H9M-9 2H9M-4-3V7";
pub const HAND: &str = "M-9 6V-2L-4-7H0L-2-3H9V0H3H8V3H3H6V6Z";
pub const CHEVRON: &str = "M-9-6H4L9 0L4 6H-9L-4 0Z";
pub const FOLDER: &str = "M-9 7V-7H-2L0-4H9V7Z";
pub const ARROW: &str = LINK;

pub const COLLAPSED: &str = "M-9-9H9V9H-9ZM-5 0H5M0-5V5";
pub const LOOP: &str = "M3 7.5A8 8 0 1 0-5 6M-10 6.5L-4.5 6.5L-4.5 1";
pub const SIDE_BY_SIDE: &str = "M-6-8V8M0-8V8M6-8V8";
pub const IN_TURN: &str = "M-8-6H8M-8 0H8M-8 6H8";
pub const AD_HOC: &str = "M-9 2C-5-8 5 8 9-2";
pub const REPETITION: &str = "M-3-8V8M3-8V8M-8-3H8M-8 3H8";
pub const REQUIRED: &str = "M0-8V3M0 6V8";
pub const MANUAL: &str = "M-6-8L8 0L-6 8Z";
pub const AUTO_COMPLETE: &str = "M-6-6H6V6H-6Z";
