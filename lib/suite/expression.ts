import { UsageError } from "../base/errors.ts";

/** Says whether an expression holds, given which of its words do. */
export type Expression = (holds: (word: string) => boolean) => boolean;

const KEYWORDS = ["and", "or", "not", "(", ")"];

/** Parses words joined by `and`, `or`, `not` and parentheses, as pytest's `-k` and `-m` take them. */
export function parseExpression(text: string, flag: string): Expression {
  const tokens: string[] = text.match(/[()]|[^\s()]+/g) ?? [];
  if (tokens.length === 0) return () => true;
  let position = 0;
  const accept = (token: string): boolean => tokens[position] === token && ++position > 0;
  const refuse = (expected: string): never => {
    const found = position < tokens.length ? `"${tokens[position]}"` : "the end";
    throw new UsageError(
      `${flag} "${text}": expected ${expected}, but found ${found}`,
      `join words with and, or, not and parentheses, as in ${flag} "push and not slow"`,
    );
  };
  const chain = (operator: string, operand: () => Expression): Expression[] => {
    const operands = [operand()];
    while (accept(operator)) operands.push(operand());
    return operands;
  };

  function disjunction(): Expression {
    const options = chain("or", conjunction);
    return (holds) => options.some((option) => option(holds));
  }

  function conjunction(): Expression {
    const demands = chain("and", operand);
    return (holds) => demands.every((demand) => demand(holds));
  }

  function operand(): Expression {
    if (accept("not")) {
      const negated = operand();
      return (holds) => !negated(holds);
    }
    if (accept("(")) {
      const inner = disjunction();
      return accept(")") ? inner : refuse('")"');
    }
    const word = tokens[position];
    if (word === undefined || KEYWORDS.includes(word)) refuse("a word");
    position++;
    return (holds) => holds(word);
  }

  const expression = disjunction();
  return position < tokens.length ? refuse('"and" or "or"') : expression;
}
