// What the rest of a plan needs to talk to a target.
export { guardHiddenState } from "./session/hidden_state.ts";
export { sendRequest } from "./session/request_step.ts";
export { TargetSession } from "./session/target_session.ts";
