package schema

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
)

// Outline lists the locations of a collection's documents, as the validator meets them. Unlike projections, it goes
// into arrays and maps. It is safe for concurrent use.
type Outline struct {
	// Fields are the collection's projections.
	Fields *Collection
	Root   *Site

	// lock guards the bundles, which keep a budget and compile patterns on first use.
	lock        sync.Mutex
	read, write *bundle
}

// Site is one location of an outline.
type Site struct {
	Path Path
	// Types are those that both schemas allow. There are none if inference has yet to see the location.
	Types Types
	// Redaction is the strategy that the writer always applies here or to a parent, or "".
	Redaction string
	// Gap is set if the schemas do not tell what is here and beneath.
	Gap Gap
	// Children are sorted by path.
	Children []*Site

	parent      *Site
	read, write *rule
}

// Gap is a reason for which an outline ends.
type Gap uint8

// The values of Gap. The zero value is none.
const (
	// Open is for items or members of which no schema says anything.
	Open Gap = iota + 1
	// Recursive is for a location to which only schemas apply that its parents have too.
	Recursive
)

// NewOutline analyses a collection's model. It fails if the model is past a limit or has an unusable schema.
func NewOutline(source []byte) (*Outline, error) {
	fields, read, write, err := analyse(source)
	if err != nil {
		return nil, err
	}
	if fields.read == nil || fields.write == nil {
		return nil, errors.New(fields.Problems[0].Message)
	}
	o := &Outline{Fields: fields, read: read, write: write}
	defer o.begin()()
	o.Root = newSite("", "", read.ruleOf(read.root, ""), write.ruleOf(write.root, ""))
	o.grow(o.Root, nil)
	if read.err != nil {
		return nil, read.err
	}
	return o, nil
}

// begin starts one piece of work with a full budget, and returns the function that ends it.
func (o *Outline) begin() (end func()) {
	o.lock.Lock()
	*o.read.budget = *newBudget()
	return o.lock.Unlock
}

func newSite(path Path, inherited string, read, write *rule) *Site {
	return &Site{
		Path: path, Types: read.allowed() & write.allowed(), Redaction: cmp.Or(inherited, write.strategies().certain()),
		read: read, write: write,
	}
}

func (o *Outline) step(parent *Site, segment string) *Site {
	write := o.write.childRule(parent.write, segment)
	read := write
	if o.read != o.write {
		read = o.read.childRule(parent.read, segment)
	}
	site := newSite(parent.Path.Child(segment), parent.Redaction, read, write)
	site.parent = parent
	if IsWildcard(segment) && !read.saysAnything() && !write.saysAnything() {
		site.Gap = Open
	}
	return site
}

// grow adds all the sites beneath one. above holds the schemas that have led to it.
func (o *Outline) grow(site *Site, above []*node) {
	segments := site.segments()
	if len(segments) == 0 || !o.read.descend(len(segments)*(1+len(site.Path)/bytesPerStep)) {
		return
	}
	defer o.read.ascend()
	repeats, parents := false, len(above)
	for part := range site.schemas {
		if slices.Contains(above[:parents], part.schema) {
			repeats = true
		} else {
			above = append(above, part.schema)
		}
	}
	if repeats && len(above) == parents {
		site.Gap = Recursive
		return
	}
	site.Children = make([]*Site, 0, len(segments))
	for _, segment := range segments {
		child := o.step(site, segment)
		if !child.IsWritable() || (IsWildcard(segment) && child.Types == 0 && !child.write.saysAnything()) {
			continue
		}
		site.Children = append(site.Children, child)
		if child.Gap == 0 {
			o.grow(child, above)
		}
	}
}

// segments lists, in order, what may be beneath the site.
func (s *Site) segments() []string {
	var segments []string
	if s.mayBe(Object) {
		segments = append(segments, Values)
		for part := range s.schemas {
			for _, property := range part.schema.get("properties").each {
				segments = append(segments, EscapeToken(property.name))
			}
			for _, name := range part.schema.get("required").each {
				segments = append(segments, EscapeToken(name.text()))
			}
		}
	}
	if s.mayBe(Array) {
		segments = append(segments, Items)
	}
	slices.Sort(segments)
	return slices.Compact(segments)
}

// schemas ranges over what the read and the write schema apply at the site.
func (s *Site) schemas(yield func(*rule) bool) {
	if s.read.visit(yield, anyRule) && s.write != s.read {
		s.write.visit(yield, anyRule)
	}
}

// mayBe goes by the write schema where that has types, or where inference has yet to see a value.
func (s *Site) mayBe(types Types) bool {
	if written := s.write.allowed(); written != Any || s.Types&^Null == 0 {
		return written&types != 0
	}
	return s.Types&types != 0
}

// LikelyTypes are the site's Types or, if inference has seen nothing but null there, those of the write schema.
func (s *Site) LikelyTypes() Types {
	if s.Types&^Null == 0 {
		return s.write.allowed()
	}
	return s.Types
}

// IsWritable reports whether the write schema allows a value here.
func (s *Site) IsWritable() bool { return s.write.allowed() != 0 }

// IsPruned reports whether the site holds the members that inference stopped naming at its limit.
func (s *Site) IsPruned() bool {
	for part := range s.read.schemas {
		if part.resource == InferredURL {
			return s.Path.Last() == Values
		}
	}
	return false
}

// Child is the listed site one segment further down, or nil. s may be nil.
func (s *Site) Child(segment string) *Site {
	if s == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(s.Children, segment, func(child *Site, segment string) int {
		return strings.Compare(child.Path.Last(), segment)
	})
	if !found {
		return nil
	}
	return s.Children[i]
}

// All ranges over the site and all beneath it, parents first.
func (s *Site) All(yield func(*Site) bool) { s.visit(yield) }

func (s *Site) visit(yield func(*Site) bool) bool {
	return yield(s) && !slices.ContainsFunc(s.Children, func(child *Site) bool { return !child.visit(yield) })
}

// Find is the listed site at a path, or nil.
func (o *Outline) Find(path Path) *Site {
	site := o.Root
	for _, segment := range path.Segments() {
		site = site.Child(segment)
	}
	return site
}

// At is the site at any path. One that is not listed has no children. A position in an array is taken for Items.
func (o *Outline) At(path Path) *Site {
	defer o.begin()()
	site := o.Root
	for _, segment := range path.Segments() {
		if _, isIndex := arrayIndex(segment); isIndex && site.Types&(Array|Object) == Array {
			segment = Items
		}
		site = o.childOf(site, segment)
	}
	return site
}

func (o *Outline) childOf(parent *Site, segment string) *Site {
	if listed := parent.Child(segment); listed != nil {
		return listed
	}
	return o.step(parent, segment)
}

// CoveredBy lists the sites at which a redaction of a path acts. One of a map's values takes the named keys too.
func (o *Outline) CoveredBy(path Path) []*Site {
	sites := []*Site{o.Root}
	for _, segment := range path.Segments() {
		var next []*Site
		for _, site := range sites {
			for _, child := range site.Children {
				if last := child.Path.Last(); last == segment || (segment == Values && last != Items) {
					next = append(next, child)
				}
			}
		}
		sites = next
	}
	return sites
}

// Holder is the listed site that stands for the value at a pointer, or nil if documents have no such value.
func (o *Outline) Holder(pointer string) *Site {
	site := o.Root
	for _, token := range Path(pointer).Segments() {
		if site == nil || site.Gap != 0 {
			break
		}
		next := site.Child(token)
		if _, isIndex := arrayIndex(token); isIndex && next == nil {
			next = site.Child(Items)
		}
		site = cmp.Or(next, site.Child(Values))
	}
	return site
}

// ArrayAbove finds the array, if there is one, in which a path looks for a property.
func (o *Outline) ArrayAbove(path Path) (array Path, found bool) {
	for _, segment := range path.Segments() {
		if segment != Items && o.At(array).Types&(Array|Object) == Array {
			return array, true
		}
		array = array.Child(segment)
	}
	return "", false
}
