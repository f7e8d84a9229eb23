/** The version of badguys. */
export const VERSION = "0.1.0";
