// A packed package is already built, and some of its development dependencies exist only in this workspace.
exports.hooks = { beforePacking: ({ devDependencies, scripts, ...manifest }) => manifest }
