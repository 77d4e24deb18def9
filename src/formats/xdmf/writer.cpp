// Writes XDMF 2, an XML description through which VTK-based programs such as ParaView can read HDF5. The file holds no
// particle data itself: for each frame it points to a row of the datasets in the result, by a relative path, so the two
// files must stay together.
#include <fmt/ranges.h>

#include <algorithm>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

/// Returns the path of the result as the XDMF file in `folder` must spell it.
std::string reference_to(const std::filesystem::path& result, const std::filesystem::path& folder) {
  const std::string path = std::filesystem::proximate(result, folder).string();
  const auto is_unusable = [](char letter) { return letter == ':' || static_cast<unsigned char>(letter) < ' '; };
  if (std::ranges::any_of(path, is_unusable)) {
    throw InputError(
        fmt::format("XDMF cannot point to {}, which has a colon or a control character; rename it, or export to .gsd",
                    quote(path)));
  }
  // VTK skips leading spaces, and takes bytes beyond ASCII for spaces too, so a relative path begins with "./".
  return escape_markup(path.starts_with('/') ? path : "./" + path);
}

/// Prints the DataItem for one field: the whole dataset if the field is constant, or else the slab of the frame's row
/// that holds its `particles`.
void print_xdmf_data(const Trajectory::Place& place, const std::string& reference, const std::string& field,
                     std::size_t particles, Sink& sink) {
  const bool is_series = hdf5::is_group(hdf5::open(place.group, field));
  const std::string path = is_series ? field + "/value" : field;
  const hdf5::Handle dataset = hdf5::open(place.group, path);
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  if (shape.empty()) throw hdf5::Error("a dataset has an unexpected shape");
  const hdf5::Handle type(H5Dget_type(dataset.id()));
  const std::string number =
      fmt::format(R"(NumberType="{}" Precision="{}")", H5Tget_class(type.id()) == H5T_FLOAT ? "Float" : "Int",
                  H5Tget_size(type.id()));
  const std::string whole =
      fmt::format(R"(<DataItem Format="HDF" {} Dimensions="{}">{}:/particles/trajectory/{}</DataItem>)", number,
                  fmt::join(shape, " "), reference, path);
  if (!is_series) {
    sink.write(whole);
    return;
  }
  hdf5::Shape start(shape.size());
  hdf5::Shape count = shape;
  start.front() = place.row;
  count.front() = 1;
  if (count.size() > 1) count[1] = particles;
  sink.print(R"(<DataItem ItemType="HyperSlab" {} Dimensions="{}"><DataItem Format="XML" NumberType="Int" )"
             R"(Dimensions="3 {}">{} {} {}</DataItem>{}</DataItem>)",
             number, fmt::join(std::span(count).subspan(1), " "), shape.size(), fmt::join(start, " "),
             fmt::join(hdf5::Shape(shape.size(), 1), " "), fmt::join(count, " "), whole);
}

}  // namespace

void write_xdmf(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  if (!trajectory.has("position"))
    throw InputError("XDMF points to frames, and these have no positions; export to .gsd or .xyz instead");
  if (!trajectory.has("angular_velocity")) frames.note_lost_spins("XDMF points to frames, and these lack them");
  sink.write(R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0"><Domain><Grid Name="particles" GridType="Collection" CollectionType="Temporal">
)");
  for (const std::size_t frame : frames.numbers) {
    const Trajectory::Place place = trajectory.place_of(frame);
    const std::string reference = reference_to(place.path, frames.folder);
    sink.print(R"(<Grid Name="frame {}" GridType="Uniform"><Time Value="{}"/>
  <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
  <Geometry GeometryType="XYZ">)",
               frame, trajectory.time(frame), trajectory.size(frame));
    if (trajectory.size(frame) == 0) {
      // VTK fails on an array without numbers, but makes no point of an array that has only one.
      sink.write("<DataItem Format=\"XML\" Dimensions=\"1\">0</DataItem></Geometry>\n</Grid>\n");
      continue;
    }
    print_xdmf_data(place, reference, "position", trajectory.size(frame), sink);
    sink.write("</Geometry>\n");
    for (const std::string field : {"velocity", "angular_velocity", "image", "radius", "mass", "species", "id"}) {
      if (!trajectory.has(field)) continue;
      sink.print(R"(  <Attribute Name="{}" AttributeType="{}" Center="Node">)", field,
                 field.ends_with("velocity") || field == "image" ? "Vector" : "Scalar");
      print_xdmf_data(place, reference, field, trajectory.size(frame), sink);
      sink.write("</Attribute>\n");
    }
    sink.write("</Grid>\n");
  }
  sink.write("</Grid></Domain></Xdmf>\n");
  sink.close();
}

}  // namespace carom
