package tpch

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/pingcap/go-tpc/tpch/dbgen"

	"github.com/aqebench/aqebench/internal/tablefile"
)

// generator writes dbgen's rows to one folder.
type generator struct {
	dir      string
	keys     *foreignKeys
	progress func(done, total int64)
	done     int64
	// days maps each date that dbgen can write to days since 1970.
	days map[string]int64

	region, nation, supplier, customer, part, partsupp, orders, lineitem *tablefile.Writer
}

func newGenerator(d Data, dir string, progress func(done, total int64)) *generator {
	g := &generator{dir: dir, keys: newForeignKeys(d), progress: progress, days: map[string]int64{}}
	for day := time.Date(1992, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 1999; day = day.AddDate(0, 0, 1) {
		g.days[day.Format(time.DateOnly)] = day.Unix() / (24 * 60 * 60)
	}
	return g
}

// advance reports more rows as done, and whether to go on.
func (g *generator) advance(ctx context.Context, rows int64) error {
	if g.done += rows; g.progress != nil {
		n := g.keys.wanted
		g.progress(g.done, regions+nations+n.suppliers+n.customers+n.parts+n.orders)
	}
	return ctx.Err()
}

func (g *generator) writeTables(ctx context.Context) (err error) {
	writers := []**tablefile.Writer{&g.region, &g.nation, &g.supplier, &g.customer, &g.part, &g.partsupp, &g.orders, &g.lineitem}
	for i, table := range Tables() {
		w, createErr := tablefile.Create(filepath.Join(g.dir, table+".parquet"), columnsOf(table))
		if createErr != nil {
			return createErr
		}
		defer func() { err = cmp.Or(err, w.Close()) }()
		*writers[i] = w
	}
	n := g.keys.wanted
	advance := func(rows int64) error { return g.advance(ctx, rows) }
	for _, write := range []func() error{
		func() error { return eachRow(dbgen.TRegion, regions, g.writeRegion, advance) },
		func() error { return eachRow(dbgen.TNation, nations, g.writeNation, advance) },
		func() error { return eachRow(dbgen.TSupp, n.suppliers, g.writeSupplier, advance) },
		func() error { return eachRow(dbgen.TCust, n.customers, g.writeCustomer, advance) },
		func() error { return eachRow(dbgen.TPart, n.parts, g.writePart, advance) },
		func() error { return eachRow(dbgen.TOrder, n.orders, g.writeOrder, advance) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

func numbers(w *tablefile.Writer, values ...int64) {
	for _, value := range values {
		w.Number(value)
	}
}

func texts(w *tablefile.Writer, values ...string) {
	for _, value := range values {
		tablefile.Text(w, value)
	}
}

func (g *generator) writeRegion(r *dbgen.Region) error {
	numbers(g.region, int64(r.Code))
	texts(g.region, r.Text, r.Comment)
	return g.region.EndRow()
}

func (g *generator) writeNation(n *dbgen.Nation) error {
	numbers(g.nation, int64(n.Code))
	texts(g.nation, n.Text)
	numbers(g.nation, int64(n.Join))
	texts(g.nation, n.Comment)
	return g.nation.EndRow()
}

// writeContact writes the columns that suppliers and customers share. A phone number starts with its nation's code.
func writeContact(w *tablefile.Writer, key int64, name, address string, nation int64, phone string, balance int64) {
	numbers(w, key)
	texts(w, name, address)
	numbers(w, nation)
	code := byte(10 + nation)
	tablefile.Text(w, append(append(make([]byte, 0, 16), '0'+code/10, '0'+code%10), phone[2:]...))
	numbers(w, balance)
}

func (g *generator) writeSupplier(s *dbgen.Supp) error {
	nation := g.keys.nation(int64(s.NationCode), supplierNationSeed, int64(s.SuppKey))
	writeContact(g.supplier, int64(s.SuppKey), s.Name, s.Address, nation, s.Phone, int64(s.Acctbal))
	texts(g.supplier, s.Comment)
	return g.supplier.EndRow()
}

func (g *generator) writeCustomer(c *dbgen.Cust) error {
	nation := g.keys.nation(int64(c.NationCode), customerNationSeed, int64(c.CustKey))
	writeContact(g.customer, int64(c.CustKey), c.Name, c.Address, nation, c.Phone, int64(c.Acctbal))
	texts(g.customer, c.MktSegment, c.Comment)
	return g.customer.EndRow()
}

func (g *generator) writePart(p *dbgen.Part) error {
	key := int64(p.PartKey)
	for nth, s := range p.S {
		numbers(g.partsupp, key, g.keys.wanted.supplierOf(key, int64(nth)), int64(s.Qty), int64(s.SCost))
		texts(g.partsupp, s.Comment)
		if err := g.partsupp.EndRow(); err != nil {
			return err
		}
	}
	numbers(g.part, key)
	texts(g.part, p.Name, p.Mfgr, p.Brand, p.Type)
	numbers(g.part, int64(p.Size))
	texts(g.part, p.Container)
	numbers(g.part, int64(p.RetailPrice))
	texts(g.part, p.Comment)
	return g.part.EndRow()
}

// writeOrder works the prices out again, because they follow from the part.
func (g *generator) writeOrder(o *dbgen.Order) error {
	key, total := int64(o.OKey), int64(0)
	for i := range o.Lines {
		l := &o.Lines[i]
		number, quantity, discount, tax := int64(l.LCnt), int64(l.Quantity), int64(l.Discount), int64(l.Tax)
		part, supplier := g.keys.partAndSupplier(int64(l.PartKey), int64(l.SuppKey), key<<3|number)
		price := retailPrice(part) * quantity
		total += price * (100 - discount) / 100 * (100 + tax) / 100
		numbers(g.lineitem, key, part, supplier, number, quantity*100, price, discount, tax)
		texts(g.lineitem, l.RFlag, l.LStatus)
		numbers(g.lineitem, g.days[l.SDate], g.days[l.CDate], g.days[l.RDate])
		texts(g.lineitem, l.ShipInstruct, l.ShipMode, l.Comment)
		if err := g.lineitem.EndRow(); err != nil {
			return err
		}
	}
	numbers(g.orders, key, g.keys.customer(int64(o.CustKey), key))
	texts(g.orders, o.Status)
	numbers(g.orders, total, g.days[o.Date])
	texts(g.orders, o.OrderPriority, o.Clerk)
	numbers(g.orders, o.ShipPriority)
	texts(g.orders, o.Comment)
	return g.orders.EndRow()
}
