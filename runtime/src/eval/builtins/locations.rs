//! Locations.

use super::*;

pub fn op_location(op: Op, _: &mut Cx) -> Done<Location> {
    Ok(op.location())
}

pub fn value_location(value: Value, _: &mut Cx) -> Done<Location> {
    Ok(value.location())
}

pub fn file_location(file: Str, line: Int, column: Int, cx: &mut Cx) -> Done<Location> {
    cx.store.spend(64 + file.items().len())?;
    match (u32::try_from(line.index()), u32::try_from(column.index())) {
        (Ok(line), Ok(column)) => Ok(cx.setup.context.file_location(file.items(), line, column)),
        _ => fault(format_args!("no file has the place {line}:{column}")),
    }
}

pub fn match_file_location(location: Location, cx: &mut Cx) -> Done<Option<(Str, Int, Int)>> {
    location
        .file()
        .map(|(file, line, column)| Ok((cx.store.text(file)?, Int::Small(line), Int::Small(column))))
        .transpose()
}

pub fn fused(locations: List<Location>, cx: &mut Cx) -> Done<Location> {
    cx.store.spend(64 + locations.len())?;
    Ok(cx.setup.context.fused(locations.iter()))
}

pub fn match_fused(location: Location, cx: &mut Cx) -> Done<Option<List<Location>>> {
    location.fused_parts().map(|parts| cx.store.list(parts)).transpose()
}

pub fn call_site(callee: Location, caller: Location, cx: &mut Cx) -> Done<Location> {
    cx.store.spend(64)?;
    cx.store.nest(callee.called_at(caller), [callee, caller])
}

pub fn match_call_site(location: Location, _: &mut Cx) -> Done<Option<(Location, Location)>> {
    Ok(location.callee_and_caller())
}
