//! A bounding-volume tree of spheres in Morton order, and rays cast through it.

use core::cmp;
use core::sync::atomic::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use warpwise_kernels::*;

/// Of a Morton code, for each axis.
const AXIS_BITS: u32 = 10;
/// A branch is deeper than its parent by at least one bit of a code or of a leaf's index.
const MAX_DEPTH: usize = (3 * AXIS_BITS + u32::BITS) as usize;
/// Set in a link to a leaf.
const LEAF: u32 = 1 << 31;

/// An object of the scene.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

/// A half line. Its direction has a length of one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

/// A box along the axes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Bounds {
    min: Vec3,
    max: Vec3,
}

/// A sphere, with its place on the Morton curve.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Leaf {
    sphere: Sphere,
    code: u32,
}

/// A subtree. Node `i` parts leaves `i` and `i + 1`, and its branches are `2 * i` and `2 * i + 1`.
/// The last branch is the root.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Branch {
    bounds: Bounds,
    /// The index of a node, or `LEAF` and that of a leaf.
    link: u32,
}

impl Sphere {
    /// How far a ray from outside goes until it hits, which is for ever if it misses.
    pub fn distance(&self, ray: &Ray) -> f32 {
        let to_center = self.center - ray.origin;
        let along = to_center.dot(ray.direction);
        let aside = to_center - along * ray.direction;
        // A miss gives a NaN.
        let distance = along - (self.radius.powi(2) - aside.length_squared()).sqrt();
        if distance >= 0.0 { distance } else { f32::INFINITY }
    }

    fn bounds(&self) -> Bounds {
        Bounds { min: self.center - self.radius, max: self.center + self.radius }
    }
}

impl Bounds {
    fn is_hit_within(&self, ray: &Ray, distance: f32) -> bool {
        let [a, b] = [self.min, self.max].map(|corner| (corner - ray.origin) / ray.direction);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(distance)
    }
}

impl Monoid for Bounds {
    type Item = Self;
    const IDENTITY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    const COMMUTATIVE: bool = true;

    fn combine(a: Self, b: Self) -> Self {
        Self { min: a.min.min(b.min), max: a.max.max(b.max) }
    }
}

/// The box round a sphere.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Enclose;

impl Map for Enclose {
    type Input = (Sphere,);
    type Output = Bounds;

    fn map(&self, (sphere,): (Sphere,)) -> Bounds {
        sphere.bounds()
    }
}

map_kernels!(enclose: Enclose => Bounds);

/// Gives each sphere its Morton code, in the one box of `scene`.
#[kernel]
fn make_leaves(scene: &[Bounds], sphere: &Sphere, leaf: &mut Leaf) {
    let Bounds { min, max } = scene[0];
    let cell = ((sphere.center - min) / (max - min) * (1 << AXIS_BITS) as f32).to_array();
    let spread =
        |along: u32| (0..AXIS_BITS).map(|bit| (along >> bit & 1) << (3 * bit)).sum::<u32>();
    let [x, y, z] = cell.map(|along| spread(along as u32));
    *leaf = Leaf { sphere: *sphere, code: x << 2 | y << 1 | z };
}

/// The order of the Morton curve.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ByCode;

impl Comparator for ByCode {
    type Item = Leaf;

    fn compare(&self, a: &Leaf, b: &Leaf) -> cmp::Ordering {
        a.code.cmp(&b.code)
    }
}

comparator_kernels!(by_code: ByCode);

/// Builds the tree from its sorted leaves up, with a thread for each (Apetrei, 2014). Of the two
/// threads that come to a node, the second goes on.
///
/// # Safety
/// `arrivals` has a zero for each node.
#[kernel]
unsafe fn link_leaves(
    block: Block,
    leaves: &[Leaf],
    arrivals: GlobalSlice<u32>,
    branches: GlobalSlice<Branch>,
) {
    let own = block.index() * block.threads() + block.thread();
    let Some(leaf) = leaves.get(own) else { return };
    // The index tells equal codes apart.
    let key = |index: usize| u64::from(leaves[index].code) << u32::BITS | index as u64;
    let gap = |node: usize| key(node) ^ key(node + 1);
    let (mut first, mut last) = (own, own);
    let mut branch = Branch { bounds: leaf.sphere.bounds(), link: LEAF | own as u32 };
    while last - first + 1 < leaves.len() {
        let is_left = first == 0 || (last + 1 < leaves.len() && gap(last) < gap(first - 1));
        let (node, far_end) = if is_left { (last, first) } else { (first - 1, last) };
        let place = 2 * node + usize::from(!is_left);
        branches.write(place, branch);
        // This publishes the branch, and makes the other thread's visible.
        let arrived = arrivals.atomic(node).swap(far_end as u32 + 1, Ordering::AcqRel);
        let Some(other_end) = (arrived as usize).checked_sub(1) else { return };
        (first, last) = (first.min(other_end), last.max(other_end));
        let bounds = Bounds::combine(branch.bounds, branches.read(place ^ 1).bounds);
        branch = Branch { bounds, link: node as u32 };
    }
    branches.write(branches.len() - 1, branch);
}

/// Finds how far each ray goes.
#[kernel]
fn cast_rays(branches: &[Branch], leaves: &[Leaf], ray: &Ray, distance: &mut f32) {
    let mut stack = [0; MAX_DEPTH + 1];
    stack[0] = branches.len() as u32 - 1;
    let (mut height, mut nearest) = (1, f32::INFINITY);
    while height > 0 {
        height -= 1;
        let Branch { bounds, link } = branches[stack[height] as usize];
        if !bounds.is_hit_within(ray, nearest) {
            continue;
        }
        if link & LEAF != 0 {
            nearest = nearest.min(leaves[(link & !LEAF) as usize].sphere.distance(ray));
        } else {
            stack[height..height + 2].copy_from_slice(&[2 * link, 2 * link + 1]);
            height += 2;
        }
    }
    *distance = nearest;
}
