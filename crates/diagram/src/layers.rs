//! A layered layout from left to right: columns by longest path, rows by the neighbours' places.
//!
//! Nodes stand in the even columns. Each link has a cell of its own in every column that it crosses,
//! and the first of those holds its label.

use crate::geometry::{Point, point};

const COLUMN_GAP: f64 = 26.0;
const ROW_GAP: f64 = 22.0;
const SWEEPS: usize = 4;

/// The room that something takes around its centre.
#[derive(Debug, Clone, Copy, Default)]
pub struct Room {
    pub width: f64,
    pub above: f64,
    pub below: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Link {
    pub source: usize,
    pub target: usize,
    pub label: Room,
    /// How far below its source's centre it would like to run.
    pub drop: f64,
}

#[derive(Debug)]
pub struct Layout {
    pub centres: Vec<Point>,
    /// For each link, the centre and the column's width of each of its cells, from source to target.
    pub routes: Vec<Vec<(Point, f64)>>,
    pub size: Point,
}

#[derive(Default)]
struct Cell {
    room: Room,
    column: usize,
    /// The neighbours to the left and to the right, each with how far below it this cell would like to be.
    neighbours: [Vec<(usize, f64)>; 2],
    y: f64,
}

/// No link may lead from a node to itself.
pub fn lay_out(nodes: &[Room], links: &[Link]) -> Layout {
    let order = forward_order(nodes.len(), links);
    let mut rank = vec![0; nodes.len()];
    order.iter().enumerate().for_each(|(position, node)| rank[*node] = position);
    let forwards =
        |it: &Link| if rank[it.source] < rank[it.target] { (it.source, it.target) } else { (it.target, it.source) };
    let mut cells: Vec<_> = nodes.iter().map(|room| Cell { room: *room, ..Cell::default() }).collect();
    let mut pairs: Vec<_> = links.iter().map(forwards).collect();
    pairs.sort_by_key(|(left, _)| rank[*left]);
    pairs.iter().for_each(|&(left, right)| cells[right].column = cells[right].column.max(cells[left].column + 2));

    let mut chains = Vec::new();
    for link in links {
        let (left, right) = forwards(link);
        let mut chain = vec![left];
        for column in cells[left].column + 1..cells[right].column {
            chain.push(cells.len());
            cells.push(Cell { column, ..Cell::default() });
        }
        chain.push(right);
        let is_back = left != link.source;
        for (step, pair) in chain.windows(2).enumerate() {
            let drop =
                if step > 0 { 0.0 } else { link.drop + f64::from(u8::from(is_back)) * (nodes[left].below + ROW_GAP) };
            cells[pair[1]].neighbours[0].push((pair[0], drop));
            // A way back should not bend the way there.
            if !is_back || step > 0 {
                cells[pair[0]].neighbours[1].push((pair[1], -drop));
            }
            if is_back && pair[1] == right {
                cells[right].neighbours[0].pop();
            }
        }
        if is_back {
            chain.reverse();
        }
        cells[chain[1]].room = link.label;
        chains.push(chain);
    }

    let mut columns = vec![Vec::new(); cells.iter().map(|cell| cell.column + 1).max().unwrap_or(0)];
    cells.iter().enumerate().for_each(|(index, cell)| columns[cell.column].push(index));
    for sweep in 0..=2 * SWEEPS {
        let side = sweep % 2;
        for step in 0..columns.len() {
            let column = if side == 0 { step } else { columns.len() - 1 - step };
            settle(&mut cells, &mut columns[column], side);
        }
    }

    let top = cells.iter().map(|cell| cell.y - cell.room.above).fold(f64::INFINITY, f64::min);
    let height = cells.iter().map(|cell| cell.y + cell.room.below - top).fold(0.0, f64::max);
    let (mut spans, mut x) = (Vec::new(), 0.0);
    for column in &columns {
        let width = column.iter().map(|cell| cells[*cell].room.width).fold(0.0, f64::max);
        spans.push((x + width / 2.0, width));
        x += width + COLUMN_GAP + (column.len() as f64 * 3.0).min(40.0);
    }
    let place = |cell: &Cell| (point(spans[cell.column].0, cell.y - top), spans[cell.column].1);
    Layout {
        centres: cells[..nodes.len()].iter().map(|cell| place(cell).0).collect(),
        routes: chains.iter().map(|chain| chain.iter().map(|cell| place(&cells[*cell])).collect()).collect(),
        size: point(spans.last().map_or(0.0, |(centre, width)| centre + width / 2.0), height),
    }
}

/// An order in which all links lead forwards but those that close a cycle.
fn forward_order(count: usize, links: &[Link]) -> Vec<usize> {
    let (mut next, mut is_target) = (vec![Vec::new(); count], vec![false; count]);
    for link in links.iter().rev() {
        next[link.source].push(link.target);
        is_target[link.target] = true;
    }
    let (mut seen, mut finished) = (vec![false; count], Vec::new());
    for root in (0..count).filter(|node| !is_target[*node]).chain(0..count) {
        let mut stack = if std::mem::replace(&mut seen[root], true) { Vec::new() } else { vec![root] };
        while let Some(&node) = stack.last() {
            match next[node].pop() {
                Some(target) if !std::mem::replace(&mut seen[target], true) => stack.push(target),
                Some(_) => {}
                None => finished.extend(stack.pop()),
            }
        }
    }
    finished.reverse();
    finished
}

/// Moves a column's cells as near to their neighbours on one side as their room allows.
fn settle(cells: &mut [Cell], column: &mut [usize], side: usize) {
    for &index in column.iter() {
        let mut wishes: Vec<_> = cells[index].neighbours[side].iter().map(|(other, by)| cells[*other].y + by).collect();
        wishes.sort_by(f64::total_cmp);
        if !wishes.is_empty() {
            cells[index].y = (wishes[(wishes.len() - 1) / 2] + wishes[wishes.len() / 2]) / 2.0;
        }
    }
    column.sort_by(|a, b| cells[*a].y.total_cmp(&cells[*b].y));
    // Cells that would overlap join a block, which stands at the mean of their wishes.
    let (mut offsets, mut offset, mut blocks) = (Vec::new(), 0.0, Vec::<(f64, f64)>::new());
    for &index in column.iter() {
        offset += cells[index].room.above;
        offsets.push(offset);
        let mut block = (cells[index].y - offset, 1.0);
        while let Some((sum, count)) = blocks.pop_if(|(sum, count)| *sum / *count > block.0 / block.1) {
            block = (block.0 + sum, block.1 + count);
        }
        blocks.push(block);
        offset += cells[index].room.below + ROW_GAP;
    }
    let origins = blocks.iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count, *count as usize));
    column.iter().zip(offsets).zip(origins).for_each(|((index, offset), origin)| cells[*index].y = origin + offset);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rect;

    #[test]
    fn in_random_graphs_no_nodes_overlap_and_every_route_joins_its_ends() {
        let mut dice = runthrough_core::Dice::new(7);
        for _ in 0..200 {
            let count = 1 + dice.below(25);
            let room = |size: usize| Room { width: 30.0 + size as f64, above: 20.0, below: 20.0 };
            let nodes: Vec<_> = (0..count).map(|_| room(dice.below(90))).collect();
            let links = (0..dice.below(50)).map(|_| Link {
                source: dice.below(count),
                target: dice.below(count),
                ..Link::default()
            });
            let links: Vec<_> = links.filter(|link| link.source != link.target).collect();
            let layout = lay_out(&nodes, &links);
            let areas: Vec<_> =
                nodes.iter().zip(&layout.centres).map(|(it, at)| Rect::around(*at, it.width, 40.0)).collect();
            for (index, a) in areas.iter().enumerate() {
                assert!(
                    a.x > -0.1 && a.y > -0.1 && a.right() < layout.size.x + 0.1 && a.bottom() < layout.size.y + 0.1
                );
                let is_apart = |b: &Rect| a.right() < b.x || b.right() < a.x || a.bottom() < b.y || b.bottom() < a.y;
                assert!(areas[..index].iter().all(is_apart));
            }
            for (link, route) in links.iter().zip(&layout.routes) {
                assert_eq!(
                    [route[0].0, route[route.len() - 1].0],
                    [link.source, link.target].map(|it| layout.centres[it])
                );
            }
        }
    }
}
