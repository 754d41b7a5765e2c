// What calls what, by the TypeScript compiler alone. Arguments: the compiler, the root, the files.
const path = require("node:path");
const [compiler, root, ...files] = process.argv.slice(2);
const ts = require(compiler);

const program = ts.createProgram(files, {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  strict: true,
  types: [],
});
const checker = program.getTypeChecker();

function isFunctionValue(node) {
  while (node && (ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isSatisfiesExpression(node))) {
    node = node.expression;
  }
  return node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node));
}

// The name of a definition. Callbacks and the members of object literals have none.
function ownName(node) {
  if (ts.isConstructorDeclaration(node)) return "constructor";
  const isMember = node.parent && (ts.isClassLike(node.parent) || ts.isInterfaceDeclaration(node.parent));
  const isDefinition =
    ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) ||
    ts.isModuleDeclaration(node) ||
    (isMember && (ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isAccessor(node))) ||
    ((ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) && isFunctionValue(node.initializer));
  return isDefinition ? (node.name ? node.name.text : "default") : undefined;
}

function symbolAt(node) {
  const names = [];
  for (let each = node; each; each = each.parent) names.unshift(ownName(each));
  return `${path.relative(root, node.getSourceFile().fileName)}::${names.filter(Boolean).join(".")}`;
}

function targets(call, callee) {
  let symbol = checker.getSymbolAtLocation(callee);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const isCallable = (node) => ownName(node) && !ts.isInterfaceDeclaration(node) && !ts.isAccessor(node);
  const named = callee.kind === ts.SyntaxKind.SuperKeyword ? [] : (symbol?.declarations ?? []).filter(isCallable);
  if (named.length) return named;
  // Through a variable: the function whose signature the call has.
  const signature = checker.getResolvedSignature(call)?.declaration;
  if (!signature) return [];
  if (ts.isNewExpression(call) && ts.isConstructorDeclaration(signature)) return [signature.parent];
  return [signature, ...(isFunctionValue(signature) ? [signature.parent] : [])].filter(isCallable);
}

const edges = [];
function visit(node) {
  const isCall = ts.isCallExpression(node) || ts.isNewExpression(node);
  const callee = isCall ? node.expression : ts.isJsxOpeningLikeElement(node) ? node.tagName : node.tag;
  for (const target of callee ? targets(node, callee) : []) {
    if (files.includes(target.getSourceFile().fileName)) edges.push([symbolAt(node), symbolAt(target)]);
  }
  ts.forEachChild(node, visit);
}
for (const file of files) visit(program.getSourceFile(file));
console.log(JSON.stringify(edges));
