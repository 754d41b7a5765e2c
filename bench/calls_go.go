// What calls what, by go/types alone. Run it in a module's root, with the files as arguments.
package main

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
)

var positions = token.NewFileSet()

func place(at token.Pos) string {
	root, _ := os.Getwd()
	file, _ := filepath.Rel(root, positions.Position(at).Filename)
	return file
}

func name(function *types.Func) string {
	prefix := place(function.Pos()) + "::"
	if receiver := function.Type().(*types.Signature).Recv(); receiver != nil {
		owner := receiver.Type()
		if pointer, ok := owner.(*types.Pointer); ok {
			owner = pointer.Elem()
		}
		if named, ok := owner.(*types.Named); ok {
			prefix += named.Obj().Name() + "."
		}
	}
	return prefix + function.Name()
}

func callee(node ast.Node) *ast.Ident {
	switch node := node.(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return node.Sel
	case *ast.IndexExpr:
		return callee(node.X)
	case *ast.ParenExpr:
		return callee(node.X)
	}
	return nil
}

func main() {
	packages, own := map[string][]*ast.File{}, map[string]bool{}
	for _, path := range os.Args[1:] {
		file, err := parser.ParseFile(positions, path, nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		key := filepath.Join(filepath.Dir(path), file.Name.Name)
		packages[key], own[place(file.Pos())] = append(packages[key], file), true
	}
	// Files for different systems declare the same names, which is an error but spoils little.
	config := types.Config{Importer: importer.ForCompiler(positions, "source", nil), Error: func(error) {}}
	edges := [][2]string{}
	for key, files := range packages {
		info := types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
		config.Check(key, positions, files, &info)
		for _, file := range files {
			for _, declaration := range file.Decls {
				caller := place(file.Pos()) + "::"
				if function, ok := declaration.(*ast.FuncDecl); ok {
					if defined, ok := info.Defs[function.Name].(*types.Func); ok {
						caller = name(defined)
					}
				}
				ast.Inspect(declaration, func(node ast.Node) bool {
					if call, ok := node.(*ast.CallExpr); ok {
						if target, ok := info.Uses[callee(call.Fun)].(*types.Func); ok && own[place(target.Pos())] {
							edges = append(edges, [2]string{caller, name(target)})
						}
					}
					return true
				})
			}
		}
	}
	json.NewEncoder(os.Stdout).Encode(edges)
}
