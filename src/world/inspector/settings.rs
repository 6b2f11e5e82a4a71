//! The inspector's parameters. None of them changes the simulated state.

choices! {
    enum Inspected {
        /// The first of the others that the scene has.
        Auto,
        Tank,
        Lamp,
        Volume,
    }
}

choices! {
    enum Page {
        /// A cell of the scene, and the march through all of them.
        Cell,
        /// The 16 cases of marching squares.
        Squares,
        /// The 256 cases of marching cubes.
        Cubes,
        /// The 15 base cases, of which all the others are turned or inverted copies.
        BaseCases,
    }
}

choices! {
    enum SliceAxis {
        Off,
        X,
        Y,
        Z,
    }
}

parameters! {
    /// Shows how marching squares and marching cubes work.
    struct InspectorSettings {
        /// Opens the inspector, which shows how a field becomes triangles, cell by cell. Changing any of its other
        /// parameters opens it too.
        #[schemars(title = "Inspector")]
        show: bool = false,
        /// The part whose cells are inspected.
        #[schemars(title = "Part")]
        part: Inspected = Inspected::Auto,
        /// What the inspector shows.
        #[schemars(title = "Page")]
        page: Page = Page::Cell,
        /// Widens the inspector and enlarges its diagram, for a projector.
        #[schemars(title = "Large")]
        large: bool = false,
        /// The inspected cell, named by the sample at its lowest corner. The cells at -1 cap the surface.
        #[schemars(title = "Cell", inner(range(min = -1, max = 1023)), extend("unit" = ""))]
        cell: [i32; 3] = [0, 0, 0],
        /// Chooses a cell that the surface passes through. Giving a cell turns this off.
        #[schemars(title = "Auto cell")]
        auto_cell: bool = true,
        /// Shows only as much of the mesh as the march has made, and inspects the cell that it has reached.
        #[schemars(title = "March")]
        march: bool = false,
        /// How many cells the march has been through. X runs fastest, then Y, then Z.
        #[schemars(title = "Step", range(min = 0, max = 200_000_000), extend("unit" = "cells"))]
        step: u32 = 1,
        /// Lets the march go on by itself, and start again when it ends.
        #[schemars(title = "Play")]
        play: bool = false,
        /// How fast the march plays.
        #[schemars(title = "Speed", range(min = 0.5, max = 1_000_000), extend("unit" = "cells/s", "log" = true))]
        speed: f32 = 30.0,
        /// The march passes over the cells that make no triangles.
        #[schemars(title = "Skip empty")]
        skip_empty: bool = true,
        /// Draws the edges of every triangle, or of every rectangle of a blocky mesh.
        #[schemars(title = "Wireframe")]
        wireframe: bool = false,
        /// Draws each vertex's normal, in blue.
        #[schemars(title = "Normals")]
        normals: bool = false,
        /// Draws each vertex's tangent, in red.
        #[schemars(title = "Tangents")]
        tangents: bool = false,
        /// Shows the field as a heat map on a plane across this axis of the grid, with its contour at the threshold.
        #[schemars(title = "Slice")]
        slice: SliceAxis = SliceAxis::Off,
        /// How far along its axis the slice lies.
        #[schemars(title = "Slice at", range(min = 0, max = 1), extend("unit" = ""))]
        slice_at: f32 = 0.5,
        /// The case on the page of squares. Bit c is set when corner c is inside.
        #[schemars(title = "Square case", range(min = 0, max = 15), extend("unit" = ""))]
        square_case: u8 = 5,
        /// Whether the centre of an ambiguous square is inside, which joins its two inside corners.
        #[schemars(title = "Centre inside")]
        joined: bool = false,
        /// The case on the page of cubes. Bit c is set when corner c is inside.
        #[schemars(title = "Cube case", range(min = 0, max = 255), extend("unit" = ""))]
        cube_case: u8 = 23,
    }
}
