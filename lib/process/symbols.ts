// Binds functions of the C library as they are first used.
import { bindWithoutStub } from "../base/deno_internals.ts";

const LIBC_NAME = Deno.build.os === "darwin" ? "libSystem.B.dylib" : "libc.so.6";

/** The functions that a table describes. */
export type Symbols<Table extends Deno.ForeignLibraryInterface> = Deno.DynamicLibrary<Table>["symbols"];

const unbound = new Set<() => unknown>();
let wantsQuickCalls = false;

/** From now on, functions take longer to bind and less to call. That pays after a thousand calls of each. */
export function preferQuickCalls(): void {
  wantsQuickCalls = true;
}

/** The C library's functions in a table. One that this system lacks is an error only when it is used. */
export function symbolsOf<const Table extends Deno.ForeignLibraryInterface>(table: Table): Symbols<Table> {
  const symbols = {};

  for (const [name, signature] of Object.entries(table)) {
    const bind = (): unknown => {
      unbound.delete(bind);
      const value = "parameters" in signature && !signature.nonblocking && !wantsQuickCalls
        ? bindWithoutStub(LIBC_NAME, name, signature)
        : Deno.dlopen(LIBC_NAME, { [name]: signature }).symbols[name];
      Object.defineProperty(symbols, name, { value });
      return value;
    };
    Object.defineProperty(symbols, name, { get: bind, configurable: true });
    unbound.add(bind);
  }
  return symbols as Symbols<Table>;
}

/** Binds every function of the modules that are loaded by now. */
export function bindAll(): void {
  for (const bind of unbound) {
    try {
      bind();
    } catch {
      // It belongs to another system.
    }
  }
}

/** Takes FFI from this thread for good. The functions of the modules that are loaded by now keep working. */
export function giveUpFfi(): void {
  bindAll();
  Deno.permissions.revokeSync({ name: "ffi" });
}
