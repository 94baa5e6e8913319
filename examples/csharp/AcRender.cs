// P/Invoke declarations for acrender/record.h, which describes each member. Compile with -unsafe.
using System;
using System.Runtime.InteropServices;

namespace AcRender
{
    public unsafe struct Texture
    {
        public IntPtr Name;
        public void* Texels;
        public ulong Size;
        public uint Width, Height, Levels, Format, Srgb, Magnify, Minify, Mip, WrapU, WrapV;
    }

    public unsafe struct Material
    {
        public IntPtr Name;
        public fixed float Color[4];
        public uint Texture;
        public fixed float Emissive[3];
        public uint EmissiveTexture, AlphaMode;
        public float AlphaCutoff;
        public uint DoubleSided, Unlit;
        public float Reflectivity, Distortion;
    }

    public unsafe struct Mesh
    {
        public IntPtr Name;
        public float* Positions, Normals, Uvs, EmissiveUvs, Colors;
        public uint* Indices;
        public uint VertexCount, IndexCount, Stride, Topology;
    }

    public unsafe struct Part
    {
        public uint Mesh, Material;
        public fixed float Transform[12];
    }

    public unsafe struct Instance
    {
        public IntPtr Name;
        public uint* Lights;
        public uint LightCount, Model;
        public fixed float Transform[12];
        public fixed float Tint[3];
        public float Alpha, Highlight, DrawDistance;
        public uint Indoor;
    }

    public unsafe struct Light
    {
        public IntPtr Name;
        public uint Type;
        public fixed float Position[3];
        public fixed float Direction[3];
        public fixed float Color[3];
        public float Intensity, Range, InnerAngle, OuterAngle;
    }

    public unsafe struct Camera
    {
        public fixed float Position[3];
        public fixed float Target[3];
        public fixed float Up[3];
        public uint Projection;
        public float Fov, Height, NearDistance, FarDistance;
    }

    public unsafe struct Frame
    {
        public IntPtr Name, Json;
        public Camera* Camera;
        public Instance* Instances;
        public Light* Lights;
        public uint InstanceCount, LightCount, Width, Height, Blank;
    }

    // A string in native memory, for a struct's member.
    public sealed class Utf8 : IDisposable
    {
        readonly IntPtr pointer;

        public Utf8(string text) { pointer = Marshal.StringToCoTaskMemUTF8(text); }
        public void Dispose() { Marshal.FreeCoTaskMem(pointer); }
        public static implicit operator IntPtr(Utf8 text) { return text.pointer; }
    }

    public static unsafe class Native
    {
        const string Library = "libacrender_record.so.1";
        const UnmanagedType Text = UnmanagedType.LPUTF8Str;
        public const uint AbiVersion = 1;
        public const uint Nearest = 1;

        [DllImport(Library)] public static extern void acr_init_texture(Texture* texture);
        [DllImport(Library)] public static extern void acr_init_material(Material* material);
        [DllImport(Library)] public static extern void acr_init_mesh(Mesh* mesh);
        [DllImport(Library)] public static extern void acr_init_part(Part* part);
        [DllImport(Library)] public static extern void acr_init_instance(Instance* instance);
        [DllImport(Library)] public static extern void acr_init_light(Light* light);
        [DllImport(Library)] public static extern void acr_init_camera(Camera* camera);
        [DllImport(Library)] public static extern void acr_init_frame(Frame* frame);
        [DllImport(Library)] static extern IntPtr acr_last_error();

        [DllImport(Library)]
        public static extern int acr_open([MarshalAs(Text)] string path, uint abiVersion, out IntPtr recording);
        [DllImport(Library)]
        public static extern int acr_add_texture(IntPtr recording, Texture* texture, out uint id);
        [DllImport(Library)]
        public static extern int acr_add_material(IntPtr recording, Material* material, out uint id);
        [DllImport(Library)]
        public static extern int acr_add_mesh(IntPtr recording, Mesh* mesh, out uint id);
        [DllImport(Library)]
        public static extern int acr_add_model(
            IntPtr recording, [MarshalAs(Text)] string name, Part* parts, uint partCount, out uint id);
        [DllImport(Library)]
        public static extern int acr_add_json(
            IntPtr recording, [MarshalAs(Text)] string json, [MarshalAs(Text)] string folder);
        [DllImport(Library)]
        public static extern int acr_find(
            IntPtr recording, [MarshalAs(Text)] string list, [MarshalAs(Text)] string name, out uint id);
        [DllImport(Library)] public static extern int acr_commit(IntPtr recording, Frame* frame);
        [DllImport(Library)] public static extern int acr_close(IntPtr recording);

        public static void Check(int result)
        {
            if (result != 0) throw new InvalidOperationException(Marshal.PtrToStringUTF8(acr_last_error()));
        }
    }
}
