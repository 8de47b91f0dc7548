package sql

import "strings"

// setting reads SET or RESET.
func (s *scanner) setting(verb string) (Statement, error) {
	pos := s.pos
	s.advance(len(verb))
	s.skipSpace(false)
	text := strings.TrimSpace(strings.TrimRight(s.withoutComments(), "; \t\r\n"))
	key, value, hasValue := strings.Cut(text, "=")
	key, value = unquoteSetting(key), unquoteSetting(value)
	words := strings.Fields(strings.ToLower(key))
	switch {
	case len(words) == 3 && verb == "set" && words[0] == "time" && words[1] == "zone":
		zone := strings.Trim(strings.Fields(key)[2], `'"`)
		return &Set{Pos: pos, Key: "spark.sql.session.timeZone", Value: zone, HasValue: true}, nil
	case len(words) > 1 && (words[0] == "var" || words[0] == "variable" || words[0] == "catalog"):
		return nil, pos.Unsupported("SET " + strings.ToUpper(words[0]))
	case verb == "reset" && (hasValue || len(words) > 1):
		return nil, pos.Errorf("INVALID_RESET_COMMAND_FORMAT", "Write RESET or RESET key.")
	case verb == "reset":
		return &Reset{Pos: pos, Key: key}, nil
	case len(words) > 1, hasValue && key == "":
		return nil, pos.Errorf("INVALID_SET_SYNTAX", "Write SET, SET key or SET key=value, and end the statement with a semicolon.")
	}
	return &Set{Pos: pos, Key: key, Value: value, HasValue: hasValue}, nil
}

// withoutComments returns the rest of the text with one space for each run of space and comments.
func (s *scanner) withoutComments() string {
	var out strings.Builder
	for !s.done() {
		from := s.offset
		if spaceLength(s.rest()) > 0 {
			s.skipSpace(false)
			out.WriteByte(' ')
			continue
		}
		if !s.skipQuoted() {
			s.advance(max(1, s.wordLength()))
		}
		out.WriteString(s.text[from:s.offset])
	}
	return out.String()
}

func unquoteSetting(text string) string { return strings.Trim(strings.TrimSpace(text), "`") }

// otherStatements are the verbs of Spark's that need a catalog or a script interpreter.
var otherStatements = wordSet(`add alter analyze begin call comment declare delete desc describe execute grant
	list load merge msck refresh repair replace revoke show truncate update use`)

func (p *parser) statement() Statement {
	pos := p.pos()
	switch {
	case p.accept("explain"):
		p.refuse("EXPLAIN CODEGEN", "codegen")
		p.refuse("EXPLAIN LOGICAL", "logical")
		return &Explain{Pos: pos, Mode: p.acceptAny("formatted", "cost", "extended"), Statement: p.queryOrInsert()}
	case p.accept("create"):
		return p.createView(pos)
	case p.accept("drop"):
		if p.acceptAny("view", "table") == "" {
			p.fail(pos.Unsupported("DROP " + strings.ToUpper(p.peek().text)))
		}
		return &DropView{Pos: pos, IfExists: p.accept("if", "exists"), Name: p.viewName()}
	case p.accept("cache"):
		return p.cache(pos)
	case p.accept("uncache"):
		p.expect("table")
		return &Uncache{Pos: pos, IfExists: p.accept("if", "exists"), Name: p.viewName()}
	case p.accept("clear", "cache"):
		return &Uncache{Pos: pos}
	case otherStatements[p.peek().key]:
		p.fail(pos.Unsupported("The " + strings.ToUpper(p.peek().key) + " statement"))
	}
	return p.queryOrInsert()
}

func (p *parser) viewName() string {
	pos, name := p.pos(), p.name()
	if p.is(".") {
		p.fail(pos.Errorf("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "There are no databases here, so a view's name has one part."))
	}
	return name
}

func (p *parser) createView(pos Pos) Statement {
	view := &CreateView{Pos: pos, Replace: p.accept("or", "replace")}
	p.refuse("A global temporary view", "global")
	if p.acceptAny("temp", "temporary") == "" || !p.accept("view") {
		p.fail(pos.Errorf("UNSUPPORTED_FEATURE", "CREATE %s is not supported; use CREATE TEMP VIEW.", strings.ToUpper(p.peek().text)))
	}
	if p.is("if", "not", "exists") {
		p.fail(p.pos().Errorf(syntaxError, "A temporary view cannot have IF NOT EXISTS; use CREATE OR REPLACE."))
	}
	view.Name = p.viewName()
	if p.is("(") {
		view.Columns = enclosed(p, p.columnDef)
	}
	p.comment()
	if p.accept("using") {
		view.Format, view.Options = strings.ToLower(p.name()), p.options()
		return view
	}
	p.expect("as")
	view.Query = p.query()
	return view
}

func (p *parser) columnDef() ColumnDef {
	def := ColumnDef{Name: p.name()}
	if p.peek().kind == wordToken && !p.is("comment") {
		def.Type = p.typeName()
		p.accept("not", "null")
	}
	p.comment()
	return def
}

func (p *parser) comment() {
	if p.accept("comment") {
		p.text()
	}
}

// options reads an optional OPTIONS (key [=] value, ...).
func (p *parser) options() map[string]string {
	options := map[string]string{}
	if !p.accept("options") {
		return options
	}
	enclosed(p, func() string {
		var key string
		if p.peek().kind == stringToken {
			key = p.next().text
		} else {
			key = strings.Join(p.dottedName(), ".")
		}
		p.accept("=")
		if t := p.peek(); t.kind != stringToken && t.kind != numberToken && t.key != "true" && t.key != "false" {
			p.expected("the value of option " + key)
		}
		options[strings.ToLower(key)] = p.next().text
		return key
	})
	return options
}

func (p *parser) cache(pos Pos) Statement {
	cache := &Cache{Pos: pos, Lazy: p.accept("lazy")}
	p.expect("table")
	cache.Name = p.viewName()
	p.options() // only a storage level, and there is one here
	if p.accept("as") || p.startsQuery(0) || p.is("(") {
		cache.Query = p.query()
	}
	return cache
}

func (p *parser) queryOrInsert() Statement {
	pos, with := p.pos(), p.with()
	if !p.accept("insert") {
		return p.queryAfterWith(pos, with)
	}
	overwrite := p.accept("overwrite")
	p.accept("local")
	if !overwrite || !p.accept("directory") {
		p.fail(pos.Errorf("UNSUPPORTED_FEATURE", "INSERT into a table is not supported; use INSERT OVERWRITE DIRECTORY."))
	}
	insert := &InsertDirectory{Pos: pos}
	if p.peek().kind == stringToken {
		insert.Path = p.text()
	}
	p.expect("using")
	insert.Format, insert.Options = strings.ToLower(p.name()), p.options()
	if (insert.Path == "") == (insert.Options["path"] == "") {
		p.fail(pos.Errorf(syntaxError, "Give the directory once: after DIRECTORY, or as the path option."))
	}
	insert.Path += insert.Options["path"]
	delete(insert.Options, "path")
	if insert.Query = p.query(); with != nil {
		insert.Query = &Query{Pos: pos, With: with, Body: insert.Query}
	}
	return insert
}
