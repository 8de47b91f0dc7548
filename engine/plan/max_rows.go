package plan

import "math"

// MaxRows returns the most rows that a logical node can give, or +Inf if there is no known bound.
func MaxRows(n *Node) float64 {
	switch op := n.Op.(type) {
	case *Range:
		return float64(op.Len())
	case *Values:
		return float64(op.Rows.Rows)
	case *OneRow:
		return 1
	case *Empty:
		return 0
	case *StageLeaf:
		if stage := op.Finished(); stage != nil {
			return float64(op.rowsGiven(stage.Result))
		}
	case *Aggregate:
		if len(op.Keys) == 0 {
			return 1
		}
		return MaxRows(n.Child())
	case *GlobalLimit:
		if op.N == NoLimit {
			return max(0, MaxRows(n.Child())-float64(op.Offset))
		}
		return float64(op.N)
	case *Project, *Filter, *Sort, *Window, *WindowGroupLimit, *Repartition, *Hint, *RuntimeFilter:
		return MaxRows(n.Child())
	case *Expand:
		return MaxRows(n.Child()) * float64(len(op.Projections))
	case *Union:
		sum := 0.0
		for _, child := range n.Children {
			sum += MaxRows(child)
		}
		return sum
	case *Join:
		return maxJoinRows(n, op.Type)
	}
	return math.Inf(1)
}

func maxJoinRows(n *Node, t JoinType) float64 {
	left := MaxRows(n.Children[Left])
	if t == LeftSemi || t == LeftAnti {
		return left
	}
	right := MaxRows(n.Children[Right])
	switch {
	case t == Existence || math.IsInf(left+right, 1):
		return math.Inf(1)
	case t == LeftOuter || t == LeftSingle:
		return max(left*right, left)
	case t == RightOuter:
		return max(left*right, right)
	case t == FullOuter:
		return max(left*right, left+right)
	}
	return left * right
}
