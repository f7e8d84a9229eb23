import { serve } from "../lane/serve.ts";

// Not awaited: the lane lets its event loop run dry after test code, which a top-level await would count as a fault.
void serve();
