import type { Test } from "badguys";

// TypeScript, because the file to delete is known only once git has named it.
export const TEST = {
  name: "test_missing_object",
  async run(ctx) {
    await ctx.runner.run(["sh", `${import.meta.dirname}/new_repo.sh`]);
    const id = (await ctx.runner.run(["git", "rev-parse", "main:notes.txt"])).stdout.trim();
    await Deno.remove(`${ctx.scratch}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
    return [{ argv: ["git", "fsck"], expectRc: 2, stdout: `missing blob ${id}` }];
  },
} satisfies Test;
